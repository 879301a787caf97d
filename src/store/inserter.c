#include "store/inserter.h"

#include "base/buffer.h"

static sqlite3_stmt *prepare_insert(sqlite3 *db, const char *table, size_t count, Error *error) {
  Buffer sql = {0};
  buffer_printf(&sql, "INSERT INTO %s VALUES (?", table);
  while (--count) buffer_add(&sql, TEXT(", ?"));
  buffer_printf(&sql, ")");
  sqlite3_stmt *statement =
      buffer_check(&sql, error) ? db_prepare(db, sql.data, NO_VALUES, error) : NULL;
  buffer_free(&sql);
  return statement;
}

bool inserter_add(Inserter *inserter, const char *table, const Value *values, size_t count,
                  Error *error) {
  size_t slot = 0;
  while (inserter->tables[slot] && inserter->tables[slot] != table) slot++;
  // One literal nearly always has one address, but need not.
  if (!inserter->tables[slot]) slot = 0;
  while (inserter->tables[slot] && strcmp(inserter->tables[slot], table) != 0) slot++;
  if (!inserter->tables[slot]) {
    inserter->tables[slot] = table;
    inserter->statements[slot] = prepare_insert(inserter->db, table, count, error);
  }
  sqlite3_stmt *statement = inserter->statements[slot];
  if (statement && db_bind(statement, values, count, error)) db_step(statement, error);
  return !error_occurred(error);
}

bool inserter_copy(Inserter *inserter, const char *table, sqlite3 *from, const char *sql,
                   const Value *parameters, size_t count, Error *error) {
  Value row[16];
  sqlite3_stmt *rows = db_prepare(from, sql, parameters, count, error);
  size_t columns = min_size((size_t)sqlite3_column_count(rows), COUNT_OF(row));
  while (db_step(rows, error)) {
    for (size_t i = 0; i < columns; i++) row[i] = db_column(rows, (int)i);
    if (!inserter_add(inserter, table, row, columns, error)) break;
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

void inserter_free(Inserter *inserter) {
  for (size_t slot = 0; slot < MOST_TABLES; slot++) sqlite3_finalize(inserter->statements[slot]);
}
