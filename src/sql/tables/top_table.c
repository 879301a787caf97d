#include "sql/tables/top_table.h"

#include "sql/tables/table.h"
#include "sql/tables/top_result.h"

static const char COLUMNS[] =
    "name TEXT, file TEXT, self NUMERIC, total NUMERIC, count INTEGER, module TEXT, line INTEGER";

enum { NAME = 0, FIRST_OPTION = 7 };

typedef struct {
  SqlTable base;
  // The result of the last cursor to be closed, kept because a correlated subquery opens a new
  // cursor for each outer row.
  TopResult *cached;
} Table;

typedef struct {
  sqlite3_vtab_cursor base;
  TopResult *result;
  size_t row;  // 0 once finished
  bool filters_by_name;
} Cursor;

static void clear_table(sqlite3_vtab *table) { top_result_destroy(((Table *)table)->cached); }

static void clear_cursor(sqlite3_vtab_cursor *base) {
  TopResult *result = ((Cursor *)base)->result;
  if (!result) return;
  clear_table(base->pVtab);
  ((Table *)base->pVtab)->cached = result;
}

static int connect_table(sqlite3 *db, void *session, int argc, const char *const *argv,
                         sqlite3_vtab **table, char **message) {
  static const TableShape SHAPE = {sizeof(Table), sizeof(Cursor), clear_table, clear_cursor};
  (void)argc, (void)argv, (void)message;
  Buffer sql = {0};
  buffer_printf(&sql, "CREATE TABLE x (%s", COLUMNS);
  for (int i = 1; i <= MAX_TOP_OPTIONS; i++) buffer_printf(&sql, ", option%d HIDDEN", i);
  buffer_add_char(&sql, ')');
  int status =
      buffer_pad(&sql) ? table_connect(db, session, sql.data, &SHAPE, table) : SQLITE_NOMEM;
  buffer_free(&sql);
  return status;
}

// Pushes down `name = value`. SQLite checks the name again, so the scan may ignore it.
static bool take_name(sqlite3_index_info *info, int argv_index) {
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (constraint->usable && constraint->iColumn == NAME &&
        constraint->op == SQLITE_INDEX_CONSTRAINT_EQ &&
        !sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY")) {
      info->aConstraintUsage[i].argvIndex = argv_index;
      return true;
    }
  }
  return false;
}

// idxNum has a bit for each option that is given. xFilter gets those options in order, followed by
// the name if there is one.
static int plan(sqlite3_vtab *table, sqlite3_index_info *info) {
  enum { USUAL_ROWS = 1000, SEEK_COST = 10 };
  (void)table;
  int argv_index = 1;
  for (int i = 0; i < MAX_TOP_OPTIONS; i++) {
    ArgumentUse use = table_take_argument(info, FIRST_OPTION + i, argv_index);
    if (use == ARGUMENT_NOT_YET_KNOWN) return SQLITE_CONSTRAINT;
    if (use == ARGUMENT_ABSENT) continue;
    info->idxNum |= 1 << i;
    argv_index++;
  }
  info->estimatedRows = take_name(info, argv_index) ? 1 : USUAL_ROWS;
  info->estimatedCost = (double)info->estimatedRows + SEEK_COST;
  return SQLITE_OK;
}

static bool find_result(Cursor *cursor, const Text options[static MAX_TOP_OPTIONS]) {
  Table *table = (Table *)cursor->base.pVtab;
  if (top_result_has_options(cursor->result, options)) return true;
  top_result_destroy(cursor->result);
  if (top_result_has_options(table->cached, options)) {
    cursor->result = table->cached;
    table->cached = NULL;
  } else {
    cursor->result = top_result_create(table->base.session, options);
  }
  return cursor->result != NULL;
}

// `name` may be NULL. Comparing with a number is left to SQLite, which knows the conversion rules.
static void move_to_first(Cursor *cursor, sqlite3_value *name) {
  if (name && sqlite3_value_type(name) == SQLITE_NULL) return;
  cursor->filters_by_name = name && sqlite3_value_type(name) == SQLITE_TEXT;
  cursor->row = cursor->filters_by_name ? top_result_first_named(cursor->result, sql_text(name))
                                        : min_size(top_row_count(&cursor->result->top), 1);
}

static int start(sqlite3_vtab_cursor *base, int option_bits, const char *text, int argc,
                 sqlite3_value **argv) {
  (void)text;
  Cursor *cursor = (Cursor *)base;
  cursor->row = 0;
  Text options[MAX_TOP_OPTIONS] = {0};
  int used = 0;
  for (int i = 0; i < MAX_TOP_OPTIONS; i++) {
    if (!(option_bits & 1 << i)) continue;
    options[i] = sql_text(argv[used++]);
    if (!options[i].data) return SQLITE_OK;  // NULL equals nothing
  }
  if (!find_result(cursor, options)) return SQLITE_ERROR;
  move_to_first(cursor, used < argc ? argv[used] : NULL);
  return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  if (cursor->filters_by_name) {
    cursor->row = top_result_next_with_same_name(cursor->result, cursor->row);
  } else if (++cursor->row > top_row_count(&cursor->result->top)) {
    cursor->row = 0;
  }
  return SQLITE_OK;
}

static int at_end(sqlite3_vtab_cursor *base) { return !((Cursor *)base)->row; }

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  const Cursor *cursor = (Cursor *)base;
  if (column < FIRST_OPTION) {
    sql_return(context, top_result_cell(cursor->result, cursor->row, column), false);
  } else {
    const Buffer *option = &cursor->result->options[column - FIRST_OPTION];
    sql_return(context, text_value((Text){option->data, option->size}), false);
  }
  return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id) {
  *id = (sqlite3_int64)((Cursor *)base)->row;
  return SQLITE_OK;
}

int top_table_register(sqlite3 *db, SqlSession *session) {
  static const sqlite3_module MODULE =
      TABLE_MODULE(connect_table, plan, start, advance, at_end, read_column, read_row_id);
  return sqlite3_create_module(db, "top", &MODULE, session);
}
