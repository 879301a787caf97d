#include "sql/tables/missing_symbols_table.h"

#include "sql/tables/table.h"
#include "store/tracefile/missing_symbols.h"

typedef struct {
  sqlite3_vtab_cursor base;
  bool is_loaded;
  MissingSymbols missing;
  size_t row;
} Cursor;

static void clear_cursor(sqlite3_vtab_cursor *base) {
  missing_symbols_free(&((Cursor *)base)->missing);
}

static int connect_table(sqlite3 *db, void *session, int argc, const char *const *argv,
                         sqlite3_vtab **table, char **message) {
  static const TableShape SHAPE = {sizeof(SqlTable), sizeof(Cursor), .clear_cursor = clear_cursor};
  (void)argc, (void)argv, (void)message;
  return table_connect(db, session,
                       "CREATE TABLE x (mapping_id INTEGER, file TEXT, build_id TEXT,"
                       " addresses INTEGER, metric TEXT, self_share REAL, total_share REAL)",
                       &SHAPE, table);
}

static int plan(sqlite3_vtab *table, sqlite3_index_info *info) {
  (void)table, (void)info;
  return SQLITE_OK;
}

static int start(sqlite3_vtab_cursor *base, int number, const char *text, int argc,
                 sqlite3_value **argv) {
  (void)number, (void)text, (void)argc, (void)argv;
  Cursor *cursor = (Cursor *)base;
  SqlSession *session = session_of(base);
  if (!cursor->is_loaded) missing_symbols_find(&cursor->missing, session->trace, &session->error);
  cursor->is_loaded = true;
  cursor->row = 0;
  return sql_status(session);
}

static int advance(sqlite3_vtab_cursor *base) {
  ((Cursor *)base)->row++;
  return SQLITE_OK;
}

static int at_end(sqlite3_vtab_cursor *base) {
  const Cursor *cursor = (Cursor *)base;
  return cursor->row >= BUFFER_COUNT(BareModule, &cursor->missing.modules);
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  const Cursor *cursor = (Cursor *)base;
  const MissingSymbols *missing = &cursor->missing;
  BareModule module = BUFFER_ITEMS(BareModule, &missing->modules)[cursor->row];
  Mapping mapping = mapping_table_get(&missing->mappings, module.mapping_id);
  const Value values[] = {
      integer_value(module.mapping_id),
      text_value(mapping.file),
      text_value(mapping.build_id),
      integer_value(module.addresses),
      missing->metric.size ? text_value(buffer_text(&missing->metric)) : NULL_VALUE,
      real_value(module.self_share),
      real_value(module.total_share)};
  sql_return(context, values[column], false);
  return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id) {
  *id = (sqlite3_int64)((Cursor *)base)->row + 1;
  return SQLITE_OK;
}

int missing_symbols_table_register(sqlite3 *db, SqlSession *session) {
  static const sqlite3_module MODULE =
      TABLE_MODULE(connect_table, plan, start, advance, at_end, read_column, read_row_id);
  return sqlite3_create_module(db, "_missing_symbols", &MODULE, session);
}
