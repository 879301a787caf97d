#include "store/db/inserter.h"

#include "base/buffer.h"

// Rows are inserted in groups, because starting a statement and seeking to the end of the table
// cost more than adding a row.
enum { ROWS_IN_STATEMENT = 64 };

static sqlite3_stmt *prepare_insert(sqlite3 *db, const char *table, size_t columns, size_t rows,
                                    Error *error) {
  Buffer sql = {0};
  // OR FAIL spares SQLite the journal that it needs to undo a statement's earlier rows.
  buffer_printf(&sql, "INSERT OR FAIL INTO %s VALUES (?", table);
  for (size_t i = 1; i < rows * columns; i++) {
    buffer_add(&sql, i % columns ? TEXT(", ?") : TEXT("), (?"));
  }
  buffer_printf(&sql, ")");
  sqlite3_stmt *statement =
      buffer_check(&sql, error) ? db_prepare(db, sql.data, NO_VALUES, error) : NULL;
  buffer_free(&sql);
  return statement;
}

static InserterTable *find_table(Inserter *inserter, const char *name) {
  InserterTable *table = inserter->tables;
  while (table->name && table->name != name) table++;
  if (table->name) return table;
  // Equal string literals usually have the same address, but C does not guarantee that.
  table = inserter->tables;
  while (table->name && strcmp(table->name, name) != 0) table++;
  assert(table < inserter->tables + MAX_INSERTER_TABLES - 1);  // an empty entry ends the search
  table->name = name;
  return table;
}

bool inserter_add_rows(Inserter *inserter, const char *table, const Value *values, size_t columns,
                       size_t rows, Error *error) {
  InserterTable *known = find_table(inserter, table);
  while (rows && !error_occurred(error)) {
    size_t taken = rows < ROWS_IN_STATEMENT ? 1 : ROWS_IN_STATEMENT;
    sqlite3_stmt **insert = taken == 1 ? &known->add_one : &known->add_many;
    if (!*insert) *insert = prepare_insert(inserter->db, table, columns, taken, error);
    if (*insert && db_bind(*insert, values, taken * columns, error)) db_step(*insert, error);
    values += taken * columns;
    rows -= taken;
  }
  return !error_occurred(error);
}

bool inserter_add(Inserter *inserter, const char *table, const Value *values, size_t count,
                  Error *error) {
  return inserter_add_rows(inserter, table, values, count, 1, error);
}

bool inserter_copy(Inserter *inserter, const char *table, sqlite3 *from, const char *sql,
                   Error *error) {
  Value row[MAX_INSERTER_COLUMNS];
  sqlite3_stmt *rows = db_prepare(from, sql, NO_VALUES, error);
  size_t columns = min_size((size_t)sqlite3_column_count(rows), COUNT_OF(row));
  while (db_step(rows, error)) {
    for (size_t i = 0; i < columns; i++) row[i] = db_column(rows, (int)i);
    if (!inserter_add(inserter, table, row, columns, error)) break;
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

void inserter_free(Inserter *inserter) {
  for (size_t i = 0; i < MAX_INSERTER_TABLES; i++) {
    sqlite3_finalize(inserter->tables[i].add_one);
    sqlite3_finalize(inserter->tables[i].add_many);
  }
}
