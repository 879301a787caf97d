#include "sql/tables/sums_table.h"

#include "base/numbers.h"
#include "sql/tables/table.h"

enum { NAME, CATEGORY, TRACK, STACK, DEPTH, KEY_COLUMNS };
enum { SUM_COLUMNS = 3, MAX_BATCH_ROWS = 1 << 15, CACHE_SLOTS = 1 << 12 };

// A group's key. Columns that the query does not read are 0.
typedef struct {
  uint32_t values[KEY_COLUMNS];
} Key;

typedef struct {
  int64_t values[SUM_COLUMNS];
} Sums;

typedef struct {
  sqlite3_vtab_cursor base;
  int columns;  // a bit for each key column that is read
  PackedPage totals;
  Interner keys;                // the groups of the current batch
  Buffer sums;                  // Sums, in the order of `keys`
  uint32_t row;                 // the current group's id in `keys`
  uint32_t cache[CACHE_SLOTS];  // by frame: the group last found, which spares most hashing
} Cursor;

static void clear_cursor(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  packed_page_free(&cursor->totals);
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

// The name and the category are both kept as a frame.
static bool make_key(const Cursor *cursor, const StackTable *stacks, int64_t track, int64_t stack,
                     Key *key, Error *error) {
  StackEntry entry = {0};
  if (needs_stacks(cursor)) {
    if (!stack_table_has(stacks, stack)) {
      return FAIL_DAMAGED(error, "a total names a stack that is missing");
    }
    entry = *stack_entry(stacks, stack);
  }
  *key = (Key){{[NAME] = entry.frame,
                [CATEGORY] = entry.frame,
                [TRACK] = (uint32_t)track,
                [STACK] = (uint32_t)stack,
                [DEPTH] = entry.depth}};
  for (int i = 0; i < KEY_COLUMNS; i++) key->values[i] *= cursor->columns >> i & 1;
  return true;
}

// Returns NULL on failure.
static Sums *find_group(Cursor *cursor, Key key, Error *error) {
  uint32_t *id = &cursor->cache[(key.values[NAME] | key.values[CATEGORY]) % CACHE_SLOTS];
  if (!text_equal(interner_key(&cursor->keys, *id), KEY_OF(key))) {
    *id = interner_add(&cursor->keys, KEY_OF(key), error);
  }
  bool ok = *id && (buffer_zero_extend(&cursor->sums, *id * sizeof(Sums)) || FAIL_MEMORY(error));
  return ok ? BUFFER_ITEMS(Sums, &cursor->sums) + (*id - 1) : NULL;
}

static bool add_page(Cursor *cursor, const StackTable *table, Error *error) {
  PackedPage *page = &cursor->totals;
  const int64_t *tracks = packed_integers(page, COLUMN_OF(slice_totals, track_id), error);
  const int64_t *stacks = packed_integers(page, COLUMN_OF(slice_totals, stack_id), error);
  const int64_t *terms[SUM_COLUMNS] = {
      packed_integers(page, COLUMN_OF(slice_totals, count), error),
      packed_integers(page, COLUMN_OF(slice_totals, dur), error),
      packed_integers(page, COLUMN_OF(slice_totals, self_dur), error)};
  if (error_occurred(error)) return false;
  for (size_t row = 0; row < page->count; row++) {
    Key key;
    Sums *sums = make_key(cursor, table, tracks[row], stacks[row], &key, error)
                     ? find_group(cursor, key, error)
                     : NULL;
    if (!sums) return false;
    for (int i = 0; i < SUM_COLUMNS; i++)
      sums->values[i] = saturating_add(sums->values[i], terms[i][row]);
  }
  return true;
}

static int read_batch(Cursor *cursor) {
  SqlSession *session = session_of(&cursor->base);
  Error *error = &session->error;
  interner_free(&cursor->keys);
  memset(cursor->cache, 0, sizeof cursor->cache);
  cursor->sums.size = 0;
  cursor->row = 1;
  bool ok = true;
  while (ok && interner_count(&cursor->keys) < MAX_BATCH_ROWS &&
         packed_page_next(&cursor->totals)) {
    ok = add_page(cursor, &session->trace->stacks, error) &&
         progress_update(&session->progress, 0, error);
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
  packed_page_free(&cursor->totals);
  cursor->totals = packed_page(trace->packed, TABLE_slice_totals);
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
