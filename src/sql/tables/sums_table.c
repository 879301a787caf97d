#include "sql/tables/sums_table.h"

#include "base/numbers.h"
#include "sql/tables/table.h"

enum { NAME, CATEGORY, TRACK, STACK, DEPTH, KEY_COLUMNS };
enum { SUM_COLUMNS = 3, MAX_BATCH_ROWS = 1 << 15 };

// A group's key. Columns that the query does not read are 0.
typedef struct {
  uint32_t values[KEY_COLUMNS];
} Key;

typedef struct {
  int64_t values[SUM_COLUMNS];
} Sums;

typedef struct {
  sqlite3_vtab_cursor base;
  int columns;           // a bit for each key column that is read
  sqlite3_stmt *totals;  // NULL once exhausted
  Interner keys;         // the groups of the current batch
  Buffer sums;           // Sums, in the order of `keys`
  uint32_t row;          // the current group's id in `keys`
} Cursor;

static void clear_cursor(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  sqlite3_finalize(cursor->totals);
  interner_free(&cursor->keys);
  buffer_free(&cursor->sums);
}

static int connect_table(sqlite3 *db, void *session, int argc, const char *const *argv,
                         sqlite3_vtab **table, char **message) {
  static const TableShape SHAPE = {sizeof(SqlTable), sizeof(Cursor), .clear_cursor = clear_cursor};
  (void)argc, (void)argv, (void)message;
  return table_connect(
      db, session,
      "CREATE TABLE x (name TEXT, category TEXT, track_id INTEGER, stack_id INTEGER,"
      " depth INTEGER, _count INTEGER, _dur INTEGER, _self_dur INTEGER)",
      &SHAPE, table);
}

static int plan(sqlite3_vtab *table, sqlite3_index_info *info) {
  (void)table;
  info->idxNum = (int)(info->colUsed & ((1U << KEY_COLUMNS) - 1));
  return SQLITE_OK;
}

static bool needs_stacks(const Cursor *cursor) {
  return cursor->columns & (1 << NAME | 1 << CATEGORY | 1 << DEPTH);
}

static bool read_key(const Cursor *cursor, const StackTable *stacks, Key *key, Error *error) {
  int64_t stack = sqlite3_column_int64(cursor->totals, SUM_COLUMNS);
  key->values[STACK] = (uint32_t)stack;
  key->values[TRACK] = (uint32_t)sqlite3_column_int64(cursor->totals, SUM_COLUMNS + 1);
  if (needs_stacks(cursor)) {
    if (!stack_table_has(stacks, stack))
      return FAIL_DAMAGED(error, "a total names a stack that is missing");
    const StackEntry *entry = stack_entry(stacks, stack);
    key->values[NAME] = entry->frame;
    key->values[CATEGORY] = entry->frame;
    key->values[DEPTH] = entry->depth;
  }
  for (int i = 0; i < KEY_COLUMNS; i++) key->values[i] *= cursor->columns >> i & 1;
  return true;
}

static bool add_total(Cursor *cursor, const StackTable *stacks, Error *error) {
  Key key = {0};
  if (cursor->columns && !read_key(cursor, stacks, &key, error)) return false;
  uint32_t id = interner_add(&cursor->keys, KEY_OF(key), error);
  if (!id || !buffer_zero_extend(&cursor->sums, id * sizeof(Sums))) return FAIL_MEMORY(error);
  int64_t *sums = BUFFER_ITEMS(Sums, &cursor->sums)[id - 1].values;
  for (int i = 0; i < SUM_COLUMNS; i++) {
    sums[i] = saturating_add(sums[i], sqlite3_column_int64(cursor->totals, i));
  }
  return true;
}

static int read_batch(Cursor *cursor) {
  enum { TOTALS_BETWEEN_CHECKS = 1 << 12 };
  SqlSession *session = session_of(&cursor->base);
  Error *error = &session->error;
  interner_free(&cursor->keys);
  cursor->sums.size = 0;
  cursor->row = 1;
  for (size_t i = 1; cursor->totals && interner_count(&cursor->keys) < MAX_BATCH_ROWS; i++) {
    if (!db_step(cursor->totals, error) || !add_total(cursor, &session->trace->stacks, error) ||
        (i % TOTALS_BETWEEN_CHECKS == 0 && !progress_update(&session->progress, 0, error))) {
      sqlite3_finalize(cursor->totals);
      cursor->totals = NULL;
    }
  }
  return sql_status(session);
}

static int start(sqlite3_vtab_cursor *base, int columns, const char *text, int argc,
                 sqlite3_value **argv) {
  (void)text, (void)argc, (void)argv;
  Cursor *cursor = (Cursor *)base;
  SqlSession *session = session_of(base);
  Trace *trace = session->trace;
  cursor->columns = columns;
  if (needs_stacks(cursor) && !stack_table_load(&trace->stacks, &session->error)) {
    return SQLITE_ERROR;
  }
  sqlite3_finalize(cursor->totals);
  cursor->totals =
      db_prepare(trace->db, "SELECT count, dur, self_dur, stack_id, track_id FROM slice_totals",
                 NO_VALUES, &session->error);
  return read_batch(cursor);
}

static int at_end(sqlite3_vtab_cursor *base) {
  const Cursor *cursor = (Cursor *)base;
  return cursor->row > interner_count(&cursor->keys);
}

static int advance(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  cursor->row++;
  return at_end(base) ? read_batch(cursor) : SQLITE_OK;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  const Cursor *cursor = (Cursor *)base;
  if (column >= KEY_COLUMNS) {
    const Sums *sums = BUFFER_ITEMS(Sums, &cursor->sums) + (cursor->row - 1);
    sqlite3_result_int64(context, sums->values[column - KEY_COLUMNS]);
    return SQLITE_OK;
  }
  Key key;
  INTERNER_GET(&cursor->keys, cursor->row, key);
  uint32_t value = key.values[column];
  const StackTable *stacks = &session_of(base)->trace->stacks;
  sql_return(context,
             column <= CATEGORY
                 ? text_value((column == NAME ? frame_name : frame_category)(stacks, value))
                 : integer_value(value),
             true);
  return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id) {
  *id = ((Cursor *)base)->row;
  return SQLITE_OK;
}

int sums_table_register(sqlite3 *db, SqlSession *session) {
  static const sqlite3_module MODULE =
      TABLE_MODULE(connect_table, plan, start, advance, at_end, read_column, read_row_id);
  return sqlite3_create_module(db, "_slice_sums", &MODULE, session);
}
