// What all virtual tables have in common. SQLite owns tables and cursors, and frees them through
// the callbacks here. Both start zeroed.
#ifndef TRACED_SQL_TABLES_TABLE_H
#define TRACED_SQL_TABLES_TABLE_H

#include "sql/session.h"

// Describes one kind of table. Its table struct must start with a SqlTable, and its cursor struct
// with a sqlite3_vtab_cursor.
typedef struct {
  size_t table_size;
  size_t cursor_size;
  void (*clear_table)(sqlite3_vtab *table);  // frees the table's members; may be NULL
  void (*clear_cursor)(sqlite3_vtab_cursor *cursor);
} TableShape;

typedef struct {
  sqlite3_vtab base;
  SqlSession *session;
  const TableShape *shape;
  size_t cursor_count;  // includes one that is being cleared
} SqlTable;

static inline SqlSession *session_of(const sqlite3_vtab_cursor *cursor) {
  return ((const SqlTable *)cursor->pVtab)->session;
}

// `schema` is a CREATE TABLE statement. `shape` must outlive the table.
int table_connect(sqlite3 *db, SqlSession *session, const char *schema, const TableShape *shape,
                  sqlite3_vtab **table);
int table_disconnect(sqlite3_vtab *table);
int table_open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor);
int table_close_cursor(sqlite3_vtab_cursor *cursor);

// A read-only sqlite3_module. Its `connect` calls table_connect.
#define TABLE_MODULE(connect, plan, start, advance, at_end, read_column, read_row_id)          \
  {                                                                                            \
    .xCreate = (connect), .xConnect = (connect), .xBestIndex = (plan),                         \
    .xDisconnect = table_disconnect, .xDestroy = table_disconnect, .xOpen = table_open_cursor, \
    .xClose = table_close_cursor, .xFilter = (start), .xNext = (advance), .xEof = (at_end),    \
    .xColumn = (read_column), .xRowid = (read_row_id)                                          \
  }

// Whether a plan can use the constraint `column = value`, which is how SQLite passes an argument of
// a table-valued function to its hidden column.
typedef enum {
  ARGUMENT_ABSENT,
  ARGUMENT_NOT_YET_KNOWN,  // it comes from a table that this plan would read later
  ARGUMENT_TAKEN,
} ArgumentUse;

// Asks SQLite to pass the value for `column` to xFilter as argument `argv_index`, counting from 1.
ArgumentUse table_take_argument(sqlite3_index_info *info, int column, int argv_index);

// For xBestIndex: whether the constraint is usable, and a scan may drop the rows that fail it as
// SQLite reports it. `may_be_text` describes its column.
bool table_may_filter_by(const SqlSession *session, sqlite3_index_info *info, int constraint,
                         bool may_be_text);

#endif
