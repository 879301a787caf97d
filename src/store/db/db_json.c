#include "store/db/db_json.h"

bool db_put_columns(JsonWriter *json, sqlite3_stmt *row, Error *error) {
  for (int i = 0; i < sqlite3_column_count(row); i++) {
    const char *name = sqlite3_column_name(row, i);
    if (!name) return FAIL_MEMORY(error);
    Value value = db_column(row, i);
    json_put_value(json, name, value.type == VALUE_BLOB ? NULL_VALUE : value);
  }
  return true;
}

bool db_put_rows(JsonWriter *json, const char *key, sqlite3_stmt *rows, Error *error) {
  json_begin_array(json, key);
  for (bool ok = true; ok && db_step(rows, error);) {
    json_begin_object(json, NULL);
    ok = db_put_columns(json, rows, error);
    json_end_object(json);
  }
  json_end_array(json);
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

bool db_put_first_row(JsonWriter *json, sqlite3_stmt *rows, Error *error) {
  bool ok = db_step(rows, error) && db_put_columns(json, rows, error);
  sqlite3_finalize(rows);
  return ok;
}
