#include "store/db/db_json.h"

#include <math.h>

#include "base/escape.h"

static json_t *value_to_json(Value value) {
  if (value.type == VALUE_INTEGER) return json_integer(value.integer);
  if (value.type == VALUE_REAL && isfinite(value.real)) return json_real(value.real);
  if (value.type != VALUE_TEXT) return json_null();
  Buffer valid = {0};
  escape_invalid_utf8(&valid, value.text);
  json_t *string = valid.failed ? NULL : json_stringn(buffer_text(&valid).data, valid.size);
  buffer_free(&valid);
  return string;
}

static json_t *row_to_json(sqlite3_stmt *row) {
  json_t *object = json_object();
  for (int i = 0; i < sqlite3_column_count(row); i++) {
    if (json_object_set_new(object, sqlite3_column_name(row, i),
                            value_to_json(db_column(row, i)))) {
      json_decref(object);
      return NULL;
    }
  }
  return object;
}

json_t *db_rows_as_json(sqlite3 *db, const char *sql, const Value *values, size_t count,
                        Error *error) {
  json_t *array = json_array();
  sqlite3_stmt *rows = db_prepare(db, sql, values, count, error);
  bool ok = array != NULL;
  while (ok && db_step(rows, error)) ok = json_array_append_new(array, row_to_json(rows)) == 0;
  sqlite3_finalize(rows);
  if ((ok || FAIL_MEMORY(error)) && !error_occurred(error)) return array;
  json_decref(array);
  return NULL;
}

json_t *error_to_json(const Error *error) {
  return json_pack("{s:s, s:o}", "code", error_code_name(error->code), "message",
                   value_to_json(string_value(error->message)));
}
