#include "store/tracefile/packed_sql.h"

#include <stdlib.h>

#include "base/files.h"

enum { CACHED_PAGES = 256 };

typedef struct {
  sqlite3_vtab base;
  PackedReader *reader;
  StoredTableId id;
  PackedPage *cache[CACHED_PAGES];  // for lookups, direct-mapped; NULL until used
} PackedTable;

typedef struct {
  sqlite3_vtab_cursor base;
  size_t row;
  size_t end_row;
  bool is_lookup;
  PackedPage page;  // for a scan, which would only flush the cache
} PackedCursor;

static int connect_table(sqlite3 *db, void *reader, int argc, const char *const *argv,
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
  table->reader = reader;
  table->id = id;
  *result = &table->base;
  return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *base) {
  PackedTable *table = (PackedTable *)base;
  for (size_t i = 0; i < CACHED_PAGES; i++) {
    if (table->cache[i]) packed_page_free(table->cache[i]);
    free(table->cache[i]);
  }
  free(table);
  return SQLITE_OK;
}

static bool is_row_id(const PackedTable *table, int column) {
  return column < 0 || (column == 0 && schema_has_ids(table->id));
}

static int plan(sqlite3_vtab *base, sqlite3_index_info *info) {
  const PackedTable *table = (PackedTable *)base;
  info->estimatedRows = (sqlite3_int64)packed_row_count(table->reader, table->id) + 100;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (constraint->usable && constraint->op == SQLITE_INDEX_CONSTRAINT_EQ &&
        is_row_id(table, constraint->iColumn)) {
      info->aConstraintUsage[i].argvIndex = 1;
      info->estimatedRows = 1;
      break;
    }
  }
  info->estimatedCost = (double)info->estimatedRows;
  info->orderByConsumed =
      info->nOrderBy == 1 && !info->aOrderBy[0].desc && is_row_id(table, info->aOrderBy[0].iColumn);
  return SQLITE_OK;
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

static int start(sqlite3_vtab_cursor *base, int number, const char *text, int argc,
                 sqlite3_value **argv) {
  (void)number, (void)text;
  PackedCursor *cursor = (PackedCursor *)base;
  size_t count = packed_row_count(cursor->page.reader, cursor->page.table);
  cursor->is_lookup = argc > 0;
  cursor->row = 0;
  cursor->end_row = count;
  if (cursor->is_lookup) {
    sqlite3_value_numeric_type(argv[0]);  // SQLite compares the row with the value again
    cursor->row = (size_t)sqlite3_value_int64(argv[0]) - 1;
    cursor->end_row = cursor->row < count ? cursor->row + 1 : 0;
  }
  return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *base) {
  ((PackedCursor *)base)->row++;
  return SQLITE_OK;
}

static int at_end(sqlite3_vtab_cursor *base) {
  const PackedCursor *cursor = (PackedCursor *)base;
  return cursor->row >= cursor->end_row;
}

// Returns NULL if memory runs out.
static PackedPage *current_page(PackedCursor *cursor) {
  PackedTable *table = (PackedTable *)cursor->base.pVtab;
  PackedPage *page = &cursor->page;
  if (cursor->is_lookup) {
    PackedPage **slot = &table->cache[cursor->row / PAGE_ROWS % CACHED_PAGES];
    if (!*slot) {
      if (!(*slot = allocate(sizeof **slot, &(Error){0}))) return NULL;
      **slot = packed_page(table->reader, table->id);
    }
    page = *slot;
  }
  packed_page_seek(page, cursor->row);
  return page;
}

// Not inlined, so that only this slow path sets up an Error.
__attribute__((noinline)) static int decode_column(sqlite3_vtab *table, PackedPage *page,
                                                   int column) {
  Error error = {0};
  if (packed_page_decode(page, column, &error)) return SQLITE_OK;
  if (error.code == ERROR_NO_MEMORY) return SQLITE_NOMEM;
  sqlite3_free(table->zErrMsg);
  table->zErrMsg = sqlite3_mprintf("a page of the table %s", SCHEMA[page->table].name);
  return error.code == ERROR_DAMAGED_STORE ? SQLITE_CORRUPT : SQLITE_IOERR;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  PackedCursor *cursor = (PackedCursor *)base;
  if (column == 0 && schema_has_ids(cursor->page.table)) {
    sqlite3_result_int64(context, (sqlite3_int64)cursor->row + 1);
    return SQLITE_OK;
  }
  PackedPage *page = current_page(cursor);
  if (!page) return SQLITE_NOMEM;
  int status = page->decoded >> column & 1 ? SQLITE_OK : decode_column(base->pVtab, page, column);
  if (status != SQLITE_OK) return status;
  Value value = packed_value(&page->columns[column], cursor->row - page->first_row);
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

bool packed_sql_register(sqlite3 *db, PackedReader *reader, Error *error) {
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
    int status = sqlite3_create_module(db, table->name, &MODULE, reader);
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
