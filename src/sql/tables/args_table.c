#include "sql/tables/args_table.h"

#include "input/json/scan.h"
#include "sql/tables/args.h"
#include "sql/tables/table.h"

static const char DEFINITION[] =
    "CREATE TABLE x (id INTEGER, arg_set_id INTEGER, flat_key TEXT, key TEXT, int_value INTEGER,"
    " string_value TEXT, real_value REAL, value_type TEXT, display_value TEXT)";

enum { ID, ARG_SET_ID, FLAT_KEY, KEY, INT_VALUE, STRING_VALUE, REAL_VALUE, TYPE, DISPLAY_VALUE };

// An arg's id is its slice's id, followed by this many bits for its index within the slice.
enum { ARG_INDEX_BITS = 26 };

typedef struct {
  size_t key_start;  // in the cursor's `keys`, where the flat key follows the key
  size_t key_size;
  size_t flat_key_size;
  Text json;
} Leaf;

typedef struct {
  sqlite3_vtab_cursor base;
  EventScan slice;
  Buffer json;
  Buffer keys;
  Buffer leaves;  // Leaf, of the current slice
  size_t at;
  Buffer scratch;
} Cursor;

static void clear_cursor(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  event_scan_stop(&cursor->slice);
  BUFFERS_FREE(&cursor->json, &cursor->keys, &cursor->leaves, &cursor->scratch);
}

static int connect_table(sqlite3 *db, void *session, int argc, const char *const *argv,
                         sqlite3_vtab **table, char **message) {
  static const TableShape SHAPE = {sizeof(SqlTable), sizeof(Cursor), .clear_cursor = clear_cursor};
  (void)argc, (void)argv, (void)message;
  return table_connect(db, session, DEFINITION, &SHAPE, table);
}

static int plan(sqlite3_vtab *table, sqlite3_index_info *info) {
  enum { USUAL_ARGS = 10 };
  int64_t slices = ((SqlTable *)table)->session->trace->indexes[EVENTS_SLICES].event_count;
  for (int i = 0; i < info->nConstraint && slices > 0; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (constraint->usable && constraint->iColumn == ARG_SET_ID &&
        constraint->op == SQLITE_INDEX_CONSTRAINT_EQ) {
      info->aConstraintUsage[i].argvIndex = 1;
      slices = 0;
    }
  }
  info->estimatedRows = (slices + 1) * USUAL_ARGS;
  info->estimatedCost = (double)info->estimatedRows * 4;
  return SQLITE_OK;
}

static bool add_leaf(void *context, const Arg *arg) {
  Cursor *cursor = context;
  Leaf leaf = {cursor->keys.size, arg->key.size, arg->flat_key.size, arg->json};
  return (buffer_add(&cursor->keys, arg->key) && buffer_add(&cursor->keys, arg->flat_key) &&
          BUFFER_PUSH(&cursor->leaves, leaf)) ||
         FAIL_MEMORY(&session_of(&cursor->base)->error);
}

// Advances to the first slice that has args, starting with the current one, and flattens them.
static int find_leaves(Cursor *cursor) {
  Error *error = &session_of(&cursor->base)->error;
  cursor->at = cursor->keys.size = cursor->leaves.size = 0;
  while (!error_occurred(error) && cursor->slice.block &&
         args_of_slice(&cursor->slice, &cursor->json, error) &&
         args_flatten(buffer_text(&cursor->json), add_leaf, cursor, error) &&
         !cursor->leaves.size) {
    event_scan_next(&cursor->slice, error);
  }
  return sql_status(session_of(&cursor->base));
}

static int start(sqlite3_vtab_cursor *base, int number, const char *text, int argc,
                 sqlite3_value **argv) {
  (void)number, (void)text;
  Cursor *cursor = (Cursor *)base;
  SqlSession *session = session_of(base);
  EventFilter filter = ALL_EVENTS;
  if (argc) sql_narrow(&filter.id, SQLITE_INDEX_CONSTRAINT_EQ, argv[0]);
  event_scan_start(&cursor->slice, session->trace, EVENTS_SLICES, filter, &session->error);
  return find_leaves(cursor);
}

static int advance(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  if (++cursor->at < BUFFER_COUNT(Leaf, &cursor->leaves)) return SQLITE_OK;
  event_scan_next(&cursor->slice, &session_of(base)->error);
  return find_leaves(cursor);
}

static int at_end(sqlite3_vtab_cursor *base) { return !((Cursor *)base)->slice.block; }

static int read_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id) {
  const Cursor *cursor = (Cursor *)base;
  *id = event_id(&cursor->slice) << ARG_INDEX_BITS | (int64_t)cursor->at;
  return SQLITE_OK;
}

static const char *type_name(Text json, Value value) {
  if (value.type == VALUE_INTEGER) return *json.data == 't' || *json.data == 'f' ? "bool" : "int";
  return value.type == VALUE_REAL ? "real" : value.type == VALUE_TEXT ? "string" : "null";
}

static Value column_value(Cursor *cursor, int column) {
  const Leaf *leaf = BUFFER_ITEMS(Leaf, &cursor->leaves) + cursor->at;
  const char *key = cursor->keys.data + leaf->key_start;
  sqlite3_int64 id;
  read_row_id(&cursor->base, &id);
  if (column == ID) return integer_value(id);
  if (column == ARG_SET_ID) return integer_value(event_id(&cursor->slice));
  if (column == KEY) return text_value((Text){key, leaf->key_size});
  if (column == FLAT_KEY) return text_value((Text){key + leaf->key_size, leaf->flat_key_size});
  if (column == DISPLAY_VALUE) return text_value(json_text(leaf->json, &cursor->scratch));
  Value value = arg_value(leaf->json, &cursor->scratch);
  if (column == TYPE) return string_value(type_name(leaf->json, value));
  ValueType wanted = column == INT_VALUE    ? VALUE_INTEGER
                     : column == REAL_VALUE ? VALUE_REAL
                                            : VALUE_TEXT;
  return value.type == wanted ? value : NULL_VALUE;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  Cursor *cursor = (Cursor *)base;
  sql_return(context, column_value(cursor, column), false);
  return cursor->scratch.failed ? SQLITE_NOMEM : SQLITE_OK;
}

typedef struct {
  Text key;
  Text found;
} Search;

static bool keep_if_wanted(void *context, const Arg *arg) {
  Search *search = context;
  if (text_equal(arg->key, search->key)) search->found = arg->json;
  return !search->found.data;
}

static void extract_arg(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  SqlSession *session = sqlite3_user_data(context);
  Error *error = &session->error;
  Search search = {.key = sql_text(argv[1])};
  EventScan slice = {0};
  Buffer json = {0};
  Buffer scratch = {0};
  if (event_scan_find(&slice, session->trace, EVENTS_SLICES, sql_id(argv[0]), error) &&
      slice.block && args_of_slice(&slice, &json, error)) {
    args_flatten(buffer_text(&json), keep_if_wanted, &search, error);
  }
  if (search.found.data) sql_return(context, arg_value(search.found, &scratch), false);
  buffer_check(&scratch, error);
  sql_report_error(context, session);
  event_scan_stop(&slice);
  buffer_free(&json);
  buffer_free(&scratch);
}

int args_table_register(sqlite3 *db, SqlSession *session) {
  static const sqlite3_module MODULE =
      TABLE_MODULE(connect_table, plan, start, advance, at_end, read_column, read_row_id);
  int result = sqlite3_create_module(db, "slice_args", &MODULE, session);
  if (result != SQLITE_OK) return result;
  return sqlite3_create_function(db, "extract_arg", 2, SQL_PURE_FUNCTION, session, extract_arg,
                                 NULL, NULL);
}
