#include "sql/tables/args_table.h"

#include <stdlib.h>

#include "sql/tables/args_scan.h"
#include "sql/tables/table.h"

static const char DEFINITION[] =
    "CREATE TABLE x (id INTEGER, arg_set_id INTEGER, flat_key TEXT, key TEXT, int_value INTEGER,"
    " string_value TEXT, real_value REAL, value_type TEXT, display_value TEXT)";

typedef struct {
  int plan;
  ArgsScan *scan;
} PlanScan;

// A correlated subquery opens a new cursor for each run, just before it closes the old one. So the
// scans belong to the table, and last until it has no cursor.
typedef struct {
  SqlTable base;
  int plan_count;
  Buffer scans;  // PlanScan
} Table;

typedef struct {
  sqlite3_vtab_cursor base;
  ArgsScan *scan;
} Cursor;

static void clear_cursor(sqlite3_vtab_cursor *cursor) {
  Table *table = (Table *)cursor->pVtab;
  if (table->base.cursor_count > 1) return;
  for (size_t i = 0; i < BUFFER_COUNT(PlanScan, &table->scans); i++) {
    ArgsScan *scan = BUFFER_ITEMS(PlanScan, &table->scans)[i].scan;
    args_scan_free(scan);
    free(scan);
  }
  buffer_free(&table->scans);
}

static int connect_table(sqlite3 *db, void *session, int argc, const char *const *argv,
                         sqlite3_vtab **table, char **message) {
  static const TableShape SHAPE = {sizeof(Table), sizeof(Cursor), .clear_cursor = clear_cursor};
  (void)argc, (void)argv, (void)message;
  return table_connect(db, session, DEFINITION, &SHAPE, table);
}

static int plan(sqlite3_vtab *base, sqlite3_index_info *info) {
  Table *table = (Table *)base;
  if (table->plan_count == INT32_MAX) return SQLITE_TOOBIG;
  info->idxNum = ++table->plan_count;
  return plan_args_scan(info, table->base.session);
}

static ArgsScan *scan_of_plan(Table *table, int number, Error *error) {
  for (size_t i = 0; i < BUFFER_COUNT(PlanScan, &table->scans); i++) {
    const PlanScan *known = BUFFER_ITEMS(PlanScan, &table->scans) + i;
    if (known->plan == number) return known->scan;
  }
  PlanScan made = {number, allocate(sizeof(ArgsScan), error)};
  if (!made.scan) return NULL;
  made.scan->rows.session = table->base.session;
  if (BUFFER_PUSH(&table->scans, made)) return made.scan;
  free(made.scan);
  (void)FAIL_MEMORY(error);
  return NULL;
}

static int start(sqlite3_vtab_cursor *base, int number, const char *steps, int argc,
                 sqlite3_value **argv) {
  ArgsScan *scan = scan_of_plan((Table *)base->pVtab, number, &session_of(base)->error);
  ((Cursor *)base)->scan = scan;
  return scan && args_scan_start(scan, steps, (size_t)argc, argv) ? SQLITE_OK : SQLITE_ERROR;
}

static int advance(sqlite3_vtab_cursor *base) {
  return args_scan_next(((Cursor *)base)->scan) ? SQLITE_OK : SQLITE_ERROR;
}

static int at_end(sqlite3_vtab_cursor *base) { return !((Cursor *)base)->scan->rows.count; }

static Value current_value(sqlite3_vtab_cursor *base, ArgColumn column) {
  ArgsScan *scan = ((Cursor *)base)->scan;
  return arg_rows_get(&scan->rows, scan->row, column);
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  sql_return(context, current_value(base, (ArgColumn)column), false);
  return sql_status(session_of(base));
}

static int read_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id) {
  *id = current_value(base, ARG_ID).integer;
  return sql_status(session_of(base));
}

int args_table_register(sqlite3 *db, SqlSession *session) {
  static const sqlite3_module MODULE =
      TABLE_MODULE(connect_table, plan, start, advance, at_end, read_column, read_row_id);
  return sqlite3_create_module(db, "slice_args", &MODULE, session);
}
