#include "store/tracefile/schema.h"

#define AS_COLUMN(name, type) {#name, type, false, 0},
#define AS_ID(name, type, table) {#name, type, true, TABLE_##table},
#define AS_TABLE(name, merge, export, storage, ...) \
  {#name,                                           \
   merge,                                           \
   export,                                          \
   storage,                                         \
   (const StoredColumn[]){__VA_ARGS__},             \
   sizeof(Row_##name) / sizeof(Value)},

const StoredTable SCHEMA[STORED_TABLE_COUNT] = {STORED_TABLES(AS_TABLE, AS_COLUMN, AS_ID)};

void schema_add_create(Buffer *sql, StoredTableId table) {
  const StoredTable *schema = &SCHEMA[table];
  buffer_printf(sql, "CREATE TABLE %s (", schema->name);
  for (size_t i = 0; i < schema->column_count; i++) {
    const StoredColumn *column = &schema->columns[i];
    buffer_printf(sql, "%s\n  %s%s%s", i ? "," : "", column->name, *column->type ? " " : "",
                  column->type);
  }
  buffer_printf(sql, "\n)");
}

bool schema_create_table(sqlite3 *db, StoredTableId table, Error *error) {
  Buffer sql = {0};
  schema_add_create(&sql, table);
  bool ok = buffer_check(&sql, error) && db_exec(db, sql.data, error);
  buffer_free(&sql);
  return ok;
}

bool schema_insert(Inserter *inserter, StoredRow row, Error *error) {
  const StoredTable *schema = &SCHEMA[row.table];
  return inserter_add(inserter, schema->name, row.values, schema->column_count, error);
}

void schema_add_columns(Buffer *sql, StoredRow expressions) {
  const StoredTable *schema = &SCHEMA[expressions.table];
  for (size_t i = 0; i < schema->column_count; i++) {
    if (i) buffer_add(sql, TEXT(", "));
    if (expressions.values && expressions.values[i].type == VALUE_TEXT) {
      buffer_add(sql, expressions.values[i].text);
      buffer_add(sql, TEXT(" AS "));
    }
    buffer_add(sql, text_of(schema->columns[i].name));
  }
}

void schema_add_select(Buffer *sql, StoredRow expressions) {
  buffer_add(sql, TEXT("SELECT "));
  schema_add_columns(sql, expressions);
  buffer_printf(sql, " FROM %s", SCHEMA[expressions.table].name);
}
