#include "sql/tables/top_table.h"

#include "sql/tables/table.h"
#include "sql/tables/top_result.h"

static const char COLUMNS[] =
    "name TEXT, file TEXT, self NUMERIC, total NUMERIC, count INTEGER, module TEXT, line INTEGER";

enum { NAME = 0, FIRST_OPTION = 7 };

typedef struct {
  SqlTable base;
  // That of the cursor closed last. A correlated subquery gets a new cursor for each outer row.
  TopResult *spare;
} Table;

typedef struct {
  sqlite3_vtab_cursor base;
  TopResult *result;
  size_t row;  // 0 once finished
  bool of_one_name;
} Cursor;

static void clear_table(sqlite3_vtab *table) { top_result_destroy(((Table *)table)->spare); }

static void clear_cursor(sqlite3_vtab_cursor *base) {
  TopResult *result = ((Cursor *)base)->result;
  if (!result) return;
  clear_table(base->pVtab);
  ((Table *)base->pVtab)->spare = result;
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

// SQLite checks the name again, so a scan is free to ignore it.
static bool take_name(sqlite3_index_info *info, int place) {
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (constraint->usable && constraint->iColumn == NAME &&
        constraint->op == SQLITE_INDEX_CONSTRAINT_EQ &&
        !sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY")) {
      info->aConstraintUsage[i].argvIndex = place;
      return true;
    }
  }
  return false;
}

// The plan's number has a bit for each option given. They are passed in order, and then any name.
static int plan(sqlite3_vtab *table, sqlite3_index_info *info) {
  enum { USUAL_ROWS = 1000, SEEK_COST = 10 };
  (void)table;
  int place = 1;
  for (int i = 0; i < MAX_TOP_OPTIONS; i++) {
    ArgumentUse use = table_take_argument(info, FIRST_OPTION + i, place);
    if (use == ARGUMENT_UNKNOWN_YET) return SQLITE_CONSTRAINT;
    if (use == ARGUMENT_ABSENT) continue;
    info->idxNum |= 1 << i;
    place++;
  }
  info->estimatedRows = take_name(info, place) ? 1 : USUAL_ROWS;
  info->estimatedCost = (double)info->estimatedRows + SEEK_COST;
  return SQLITE_OK;
}

static bool find_result(Cursor *cursor, const Text options[static MAX_TOP_OPTIONS]) {
  Table *table = (Table *)cursor->base.pVtab;
  if (top_result_answers(cursor->result, options)) return true;
  top_result_destroy(cursor->result);
  if (top_result_answers(table->spare, options)) {
    cursor->result = table->spare;
    table->spare = NULL;
  } else {
    cursor->result = top_result_create(table->base.session, options);
  }
  return cursor->result != NULL;
}

// `name` may be NULL. A number is left to SQLite, which knows what text it equals.
static void move_to_first(Cursor *cursor, sqlite3_value *name) {
  if (name && sqlite3_value_type(name) == SQLITE_NULL) return;
  cursor->of_one_name = name && sqlite3_value_type(name) == SQLITE_TEXT;
  cursor->row = cursor->of_one_name ? top_result_first_named(cursor->result, sql_text(name))
                                    : min_size(top_row_count(&cursor->result->top), 1);
}

static int start(sqlite3_vtab_cursor *base, int given, const char *text, int argc,
                 sqlite3_value **argv) {
  (void)text;
  Cursor *cursor = (Cursor *)base;
  cursor->row = 0;
  Text options[MAX_TOP_OPTIONS] = {0};
  int used = 0;
  for (int i = 0; i < MAX_TOP_OPTIONS; i++) {
    if (!(given & 1 << i)) continue;
    options[i] = sql_text(argv[used++]);
    if (!options[i].data) return SQLITE_OK;  // NULL equals nothing
  }
  if (!find_result(cursor, options)) return SQLITE_ERROR;
  move_to_first(cursor, used < argc ? argv[used] : NULL);
  return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  if (cursor->of_one_name) {
    cursor->row = top_result_next_namesake(cursor->result, cursor->row);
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
