#include "sql/torch/torch_tables.h"

#include <stdlib.h>

#include "sql/tables/table.h"
#include "sql/torch/torch_slices.h"

static bool next_category(void *state, SqlSession *session, Value *row) {
  (void)session;
  size_t *count = state;
  const TorchCategory *category = &TORCH_CATEGORIES[(*count)++];
  row[0] = string_value(category->name);
  row[1] = integer_value((category->roles & ROLE_OPERATOR) != 0);
  row[2] = integer_value((category->roles & ROLE_WORK) != 0);
  row[3] = integer_value((category->roles & ROLE_LAUNCH) != 0);
  return category->name != NULL;
}

static const TorchTable CATEGORIES = {
    "_torch_categories",
    "CREATE TABLE x (category TEXT, is_operator INTEGER, is_work INTEGER, is_launch INTEGER)",
    sizeof(size_t), .next = next_category};

static const TorchTable *const TABLES[] = {
    &CATEGORIES,    &TORCH_OPERATOR_SUMS, &TORCH_LAUNCHES,    &TORCH_LAUNCH_SUMS, &TORCH_GAPS,
    &TORCH_DEVICES, &TORCH_GAP_CAUSES,    &TORCH_KERNEL_SUMS, &TORCH_COLLECTIVES, NULL};

typedef struct {
  SqlTable base;
  const TorchTable *kind;
} Table;

typedef struct {
  sqlite3_vtab_cursor base;
  void *state;  // NULL once finished
  int64_t row_id;
  Value row[MAX_TORCH_COLUMNS];
} Cursor;

static const TorchTable *kind_of(const sqlite3_vtab_cursor *cursor) {
  return ((const Table *)cursor->pVtab)->kind;
}

static void clear_cursor(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  if (cursor->state && kind_of(base)->clear) kind_of(base)->clear(cursor->state);
  free(cursor->state);
  cursor->state = NULL;
}

static int connect_table(sqlite3 *db, void *session, int argc, const char *const *argv,
                         sqlite3_vtab **table, char **message) {
  static const TableShape SHAPE = {sizeof(Table), sizeof(Cursor), .clear_cursor = clear_cursor};
  (void)argc, (void)message;
  const TorchTable *const *kind = TABLES;
  while (strcmp((*kind)->name, argv[0]) != 0) kind++;
  int status = table_connect(db, session, (*kind)->schema, &SHAPE, table);
  if (status == SQLITE_OK) ((Table *)*table)->kind = *kind;
  return status;
}

static int plan(sqlite3_vtab *table, sqlite3_index_info *info) {
  enum { SLICES_PER_ROW = 4 };
  int64_t slices = ((SqlTable *)table)->session->trace->indexes[EVENTS_SLICES].event_count;
  info->estimatedRows = slices / SLICES_PER_ROW + 1;
  info->estimatedCost = (double)slices + 1;
  return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  cursor->row_id++;
  if (!kind_of(base)->next(cursor->state, session_of(base), cursor->row)) clear_cursor(base);
  return sql_status(session_of(base));
}

static int start(sqlite3_vtab_cursor *base, int number, const char *text, int argc,
                 sqlite3_value **argv) {
  (void)number, (void)text, (void)argc, (void)argv;
  Cursor *cursor = (Cursor *)base;
  SqlSession *session = session_of(base);
  const TorchTable *kind = kind_of(base);
  clear_cursor(base);
  cursor->row_id = 0;
  cursor->state = allocate(kind->state_size, &session->error);
  bool ok = cursor->state && (!kind->start || kind->start(cursor->state, session));
  return ok ? advance(base) : SQLITE_ERROR;
}

static int at_end(sqlite3_vtab_cursor *base) { return !((Cursor *)base)->state; }

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  sql_return(context, ((Cursor *)base)->row[column], false);
  return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id) {
  *id = ((Cursor *)base)->row_id;
  return SQLITE_OK;
}

int torch_tables_register(sqlite3 *db, SqlSession *session) {
  static const sqlite3_module MODULE =
      TABLE_MODULE(connect_table, plan, start, advance, at_end, read_column, read_row_id);
  int result = SQLITE_OK;
  for (size_t i = 0; TABLES[i] && result == SQLITE_OK; i++) {
    result = sqlite3_create_module(db, TABLES[i]->name, &MODULE, session);
  }
  return result;
}
