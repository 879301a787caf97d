#include "store/tracefile/packed_sql.h"

#include <stdlib.h>

#include "base/files.h"
#include "store/tracefile/packed_index.h"

enum { MIN_CACHED_PAGES = 32, MAX_CACHED_PAGES = 2048, CACHE_GROWTH = 4 };

typedef struct {
  sqlite3_vtab base;
  PackedReader *reader;
  bool may_collate_lists;
  StoredTableId id;
  Error error;  // until it has been passed on to SQLite
  PackedIndex *indexes;
  size_t cache_size;
  size_t misses;                        // since the cache last grew
  PackedPage *cache[MAX_CACHED_PAGES];  // for lookups, direct-mapped; NULL until used
} PackedTable;

// The idxNum of a plan. The arguments of xFilter are in the order of these members.
typedef union {
  int number;
  struct {
    unsigned keys : MAX_INDEX_KEYS;  // a bit for each column that must equal an argument
    unsigned keys_with_is : MAX_INDEX_KEYS;
    unsigned finds_id : 1;  // if so, nothing else is set
    unsigned has_lowest_id : 1;
    unsigned has_highest_id : 1;
  };
} PackedPlan;

typedef struct {
  sqlite3_vtab_cursor base;
  size_t row;
  size_t end_row;
  bool is_lookup;
  PackedPage page;       // for a scan, which would only flush the cache
  PackedIndex *index;    // on the plan's keys, or NULL if it has none
  IndexMatches matches;  // for a lookup in the index

  // A scan skips the rows that differ from the keys that are integers.
  unsigned integer_keys;
  int64_t integers[MAX_INDEX_KEYS];
} PackedCursor;

static int connect_table(sqlite3 *db, void *context, int argc, const char *const *argv,
                         sqlite3_vtab **result, char **message) {
  (void)argc, (void)message;
  StoredTableId id = 0;
  while (sqlite3_stricmp(SCHEMA[id].name, argv[0]) != 0) id++;
  Buffer sql = {0};
  schema_add_create(&sql, id);
  int status = sql.failed ? SQLITE_NOMEM : sqlite3_declare_vtab(db, sql.data);
  buffer_free(&sql);
  if (status != SQLITE_OK) return status;
  sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
  PackedTable *table = allocate(sizeof *table, &(Error){0});
  if (!table) return SQLITE_NOMEM;
  const PackedOptions *options = context;
  table->reader = options->reader;
  table->may_collate_lists = options->may_collate_lists;
  table->id = id;
  table->cache_size = MIN_CACHED_PAGES;
  *result = &table->base;
  return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *base) {
  PackedTable *table = (PackedTable *)base;
  for (size_t i = 0; i < table->cache_size; i++) {
    if (table->cache[i]) packed_page_free(table->cache[i]);
    free(table->cache[i]);
  }
  packed_indexes_free(table->indexes);
  free(table);
  return SQLITE_OK;
}

static bool is_row_id(const PackedTable *table, int column) {
  return column < 0 || (column == 0 && schema_has_ids(table->id));
}

// Passes the first usable constraint on the id with either operator as the next argument.
static bool take_id(const PackedTable *table, sqlite3_index_info *info, int op, int other_op,
                    int *argc) {
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (constraint->usable && (constraint->op == op || constraint->op == other_op) &&
        is_row_id(table, constraint->iColumn)) {
      info->aConstraintUsage[i].argvIndex = ++*argc;
      info->aConstraintUsage[i].omit = op == SQLITE_INDEX_CONSTRAINT_EQ;
      return true;
    }
  }
  return false;
}

static bool may_be_key(const PackedTable *table, int column) {
  return !is_row_id(table, column) &&
         !(table->may_collate_lists && !strcmp(SCHEMA[table->id].columns[column].type, "TEXT"));
}

// Returns how many rows the key is guessed to select. One scan serves an IN list better.
static double take_key(const PackedTable *table, sqlite3_index_info *info, int column,
                       PackedPlan *chosen, int *argc) {
  enum { ROWS_WITH_JOINED_KEY = 10, LITERAL_DIVISOR = 8 };
  double rows = (double)packed_row_count(table->reader, table->id);
  for (int i = 0; i < info->nConstraint; i++) {
    if (info->aConstraint[i].iColumn != column || !may_be_key(table, column) ||
        !transient_index_serves(info, i) || sqlite3_vtab_in(info, i, -1)) {
      continue;
    }
    sqlite3_value *literal = NULL;
    sqlite3_vtab_rhs_value(info, i, &literal);
    info->aConstraintUsage[i].argvIndex = ++*argc;
    chosen->keys |= 1U << column;
    if (info->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_IS) chosen->keys_with_is |= 1U << column;
    return literal ? rows / LITERAL_DIVISOR : ROWS_WITH_JOINED_KEY;
  }
  return INFINITY;
}

static int plan(sqlite3_vtab *base, sqlite3_index_info *info) {
  enum { SCAN_OVERHEAD = 100, KEY_OVERHEAD = 10, RANGE_DIVISOR = 8 };
  const PackedTable *table = (PackedTable *)base;
  PackedPlan chosen = {0};
  int argc = 0;
  double rows = 1;
  chosen.finds_id =
      take_id(table, info, SQLITE_INDEX_CONSTRAINT_EQ, SQLITE_INDEX_CONSTRAINT_IS, &argc);
  if (!chosen.finds_id) {
    rows = (double)packed_row_count(table->reader, table->id) + SCAN_OVERHEAD;
    for (int column = 0; column < MAX_INDEX_KEYS; column++) {
      rows = fmin(rows, take_key(table, info, column, &chosen, &argc) + KEY_OVERHEAD);
    }
    chosen.has_lowest_id =
        take_id(table, info, SQLITE_INDEX_CONSTRAINT_GE, SQLITE_INDEX_CONSTRAINT_GT, &argc);
    chosen.has_highest_id =
        take_id(table, info, SQLITE_INDEX_CONSTRAINT_LE, SQLITE_INDEX_CONSTRAINT_LT, &argc);
    if (chosen.has_lowest_id || chosen.has_highest_id) rows = rows / RANGE_DIVISOR + 2;
  }
  info->idxNum = chosen.number;
  info->estimatedRows = (sqlite3_int64)rows;
  info->estimatedCost = rows;
  info->orderByConsumed =
      info->nOrderBy == 1 && !info->aOrderBy[0].desc && is_row_id(table, info->aOrderBy[0].iColumn);
  return SQLITE_OK;
}

// Passes the table's error on to SQLite.
static int fail(PackedTable *table) {
  ErrorCode code = table->error.code;
  table->error = (Error){0};
  if (code == ERROR_NO_MEMORY) return SQLITE_NOMEM;
  sqlite3_free(table->base.zErrMsg);
  table->base.zErrMsg = sqlite3_mprintf("a page of the table %s", SCHEMA[table->id].name);
  return code == ERROR_DAMAGED_STORE ? SQLITE_CORRUPT : SQLITE_IOERR;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **result) {
  const PackedTable *table = (PackedTable *)base;
  PackedCursor *cursor = allocate(sizeof *cursor, &(Error){0});
  if (!cursor) return SQLITE_NOMEM;
  cursor->page = packed_page(table->reader, table->id);
  *result = &cursor->base;
  return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
  packed_page_free(&((PackedCursor *)base)->page);
  free(base);
  return SQLITE_OK;
}

// Returns the first row of the cursor's page, from `row` on, that may have the integer keys.
static size_t search_page(PackedCursor *cursor, size_t row, Error *error) {
  PackedPage *page = &cursor->page;
  for (unsigned rest = cursor->integer_keys; rest && row < page->count;) {
    int key = __builtin_ctz(rest);
    const PackedColumn *column = packed_column(page, key, error);
    if (!column) break;
    size_t first = row;
    while (row < page->count && column->types[row] <= VALUE_INTEGER &&
           column->numbers[row] != cursor->integers[key]) {
      row++;
    }
    rest = (row == first ? rest : cursor->integer_keys) & ~(1U << key);
  }
  return row;
}

static int skip_other_keys(PackedCursor *cursor) {
  enum { SQL_COMPARISON_COST = 8 };
  PackedTable *table = (PackedTable *)cursor->base.pVtab;
  PackedPage *page = &cursor->page;
  size_t first = cursor->row;
  while (cursor->row < cursor->end_row && packed_page_seek(page, cursor->row)) {
    size_t row = search_page(cursor, cursor->row - page->first_row, &table->error);
    if (error_occurred(&table->error)) return fail(table);
    cursor->row = page->first_row + row;
    if (row < page->count) break;
  }
  cursor->index->waste += cursor->row - first;
  if (cursor->integer_keys != cursor->index->columns.all) {
    cursor->index->waste += SQL_COMPARISON_COST;
  }
  return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *base) {
  PackedCursor *cursor = (PackedCursor *)base;
  cursor->row++;
  if (!cursor->index) return SQLITE_OK;
  if (!cursor->is_lookup) return skip_other_keys(cursor);
  const int64_t *row = index_matches_next(&cursor->matches);
  cursor->row = row ? (size_t)*row : cursor->end_row;
  return SQLITE_OK;
}

static int start_with_keys(PackedCursor *cursor, PackedPlan chosen, sqlite3_value **keys) {
  PackedTable *table = (PackedTable *)cursor->base.pVtab;
  cursor->index = packed_index_get(&table->indexes, (KeyColumns){chosen.keys, chosen.keys_with_is},
                                   table->reader, table->id, &table->error);
  if (!cursor->index) return fail(table);
  const TransientIndex *rows = &cursor->index->rows;
  cursor->is_lookup = rows->is_finished && transient_index_find(rows, keys, &cursor->matches);
  if (cursor->is_lookup) return advance(&cursor->base);
  cursor->integer_keys = 0;
  for (unsigned rest = chosen.keys; rest; rest &= rest - 1, keys++) {
    if (sqlite3_value_type(*keys) != SQLITE_INTEGER) continue;
    cursor->integer_keys |= 1U << __builtin_ctz(rest);
    cursor->integers[__builtin_ctz(rest)] = sqlite3_value_int64(*keys);
  }
  return skip_other_keys(cursor);
}

// Returns the id that `value` equals, or 0.
static size_t exact_id(sqlite3_value *value) {
  int type = sqlite3_value_numeric_type(value);
  sqlite3_int64 id = sqlite3_value_int64(value);
  bool is_whole =
      type == SQLITE_INTEGER || (type == SQLITE_FLOAT && sqlite3_value_double(value) == (double)id);
  return is_whole && id > 0 ? (size_t)id : 0;
}

// A bound that is not an id is left to SQLite, which checks all bounds again.
static int start(sqlite3_vtab_cursor *base, int number, const char *text, int argc,
                 sqlite3_value **argv) {
  (void)text;
  PackedCursor *cursor = (PackedCursor *)base;
  PackedPlan chosen = {number};
  size_t count = packed_row_count(cursor->page.reader, cursor->page.table);
  size_t lowest = 0;
  size_t highest = 0;
  if (chosen.has_highest_id) highest = exact_id(argv[--argc]);
  if (chosen.has_lowest_id) lowest = exact_id(argv[--argc]);
  if (chosen.finds_id) lowest = highest = exact_id(argv[0]);
  cursor->row = lowest ? lowest - 1 : 0;
  cursor->end_row = highest || chosen.finds_id ? min_size(highest, count) : count;
  cursor->is_lookup = chosen.finds_id;
  cursor->index = NULL;
  return chosen.keys ? start_with_keys(cursor, chosen, argv) : SQLITE_OK;
}

static int at_end(sqlite3_vtab_cursor *base) {
  const PackedCursor *cursor = (PackedCursor *)base;
  return cursor->row >= cursor->end_row;
}

// The cache grows when it has missed more often than one pass over the table would.
static PackedPage *cached_page(PackedTable *table, size_t row) {
  PackedPage **slot = &table->cache[row / PAGE_ROWS & (table->cache_size - 1)];
  if (*slot && row - (*slot)->first_row < (*slot)->count) return *slot;
  if (!*slot) {
    if (!(*slot = allocate(sizeof **slot, &table->error))) return NULL;
    **slot = packed_page(table->reader, table->id);
  }
  if (++table->misses > packed_row_count(table->reader, table->id) / PAGE_ROWS + 1 &&
      table->cache_size < MAX_CACHED_PAGES) {
    table->cache_size *= CACHE_GROWTH;
    table->misses = 0;
  }
  return *slot;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  PackedCursor *cursor = (PackedCursor *)base;
  if (column == 0 && schema_has_ids(cursor->page.table)) {
    sqlite3_result_int64(context, (sqlite3_int64)cursor->row + 1);
    return SQLITE_OK;
  }
  PackedTable *table = (PackedTable *)base->pVtab;
  PackedPage *page = cursor->is_lookup ? cached_page(table, cursor->row) : &cursor->page;
  if (page) packed_page_seek(page, cursor->row);
  const PackedColumn *values = page ? packed_column(page, column, &table->error) : NULL;
  if (!values) return fail(table);
  Value value = packed_value(values, cursor->row - page->first_row);
  if (value.type == VALUE_INTEGER) {
    sqlite3_result_int64(context, value.integer);
  } else if (value.type == VALUE_REAL) {
    sqlite3_result_double(context, value.real);
  } else if (value.type == VALUE_TEXT) {
    sqlite3_result_text64(context, value.text.data, value.text.size, SQLITE_TRANSIENT, SQLITE_UTF8);
  }
  return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id) {
  *id = (sqlite3_int64)((PackedCursor *)base)->row + 1;
  return SQLITE_OK;
}

bool packed_sql_register(sqlite3 *db, PackedOptions options, Error *error) {
  static const sqlite3_module MODULE = {.xCreate = connect_table,
                                        .xConnect = connect_table,
                                        .xBestIndex = plan,
                                        .xDisconnect = disconnect_table,
                                        .xDestroy = disconnect_table,
                                        .xOpen = open_cursor,
                                        .xClose = close_cursor,
                                        .xFilter = start,
                                        .xNext = advance,
                                        .xEof = at_end,
                                        .xColumn = read_column,
                                        .xRowid = read_row_id};
  for (const StoredTable *table = SCHEMA; table < SCHEMA + STORED_TABLE_COUNT; table++) {
    if (table->storage != STORE_PACKED) continue;
    PackedOptions *copy = allocate(sizeof *copy, error);
    if (!copy) return false;
    *copy = options;
    int status = sqlite3_create_module_v2(db, table->name, &MODULE, copy, free);
    if (status != SQLITE_OK) return db_fail(db, status, error);
  }
  return true;
}

static Path definition_of(StoredTableId table) {
  return path_format("CREATE VIRTUAL TABLE %s USING %s", SCHEMA[table].name, SCHEMA[table].name);
}

bool packed_sql_create_table(sqlite3 *db, StoredTableId table, Error *error) {
  return db_exec(db, definition_of(table).text, error);
}

bool packed_sql_is_definition(Text sql) {
  for (StoredTableId table = 0; table < STORED_TABLE_COUNT; table++) {
    if (SCHEMA[table].storage == STORE_PACKED &&
        text_equal(sql, text_of(definition_of(table).text))) {
      return true;
    }
  }
  return false;
}
