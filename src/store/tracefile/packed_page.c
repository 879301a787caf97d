#include "store/tracefile/packed_page.h"

#include <stdlib.h>

#include "base/files.h"

// A row of _packed_tables.
typedef struct {
  int64_t id;
  size_t row_count;
  int64_t column_count;
  bool is_packed;  // otherwise the file is older, and has plain rows or lacks the table
} PackedTableInfo;

struct PackedReader {
  sqlite3 *db;
  sqlite3_stmt *select_column;  // NULL in format 1
  Codec codec;
  PackedTableInfo tables[STORED_TABLE_COUNT];
};

// In format 1, this one table has a primary key instead of rowids.
static bool has_plain_rowids(StoredTableId table) { return table != TABLE_stack_totals; }

static void count_plain_rows(sqlite3 *db, StoredTableId table, int64_t *count, Error *error) {
  const char *name = SCHEMA[table].name;
  int result = sqlite3_table_column_metadata(db, "main", name, NULL, NULL, NULL, NULL, NULL, NULL);
  if (result == SQLITE_ERROR) return;  // a later format added the table
  if (result != SQLITE_OK) {
    db_fail(db, result, error);
    return;
  }
  Path sql = path_format("SELECT %s FROM main.%s",
                         has_plain_rowids(table) ? "max(rowid)" : "count(*)", name);
  db_get_integer(db, sql.text, count, error);
}

static bool load_table_info(PackedReader *reader, StoredTableId table, Error *error) {
  PackedTableInfo *info = &reader->tables[table];
  int64_t count = 0;
  if (reader->select_column) {
    sqlite3_stmt *row = db_prepare(
        reader->db, "SELECT id, row_count, column_count FROM _packed_tables WHERE name = ?",
        VALUES(string_value(SCHEMA[table].name)), error);
    if (db_step(row, error)) {
      info->id = (uint16_t)sqlite3_column_int64(row, 0);
      count = sqlite3_column_int64(row, 1);
      info->column_count = sqlite3_column_int64(row, 2);
      info->is_packed = true;
    }
    sqlite3_finalize(row);
  }
  if (!info->is_packed) count_plain_rows(reader->db, table, &count, error);
  info->row_count = (size_t)count;
  int64_t limit = schema_has_ids(table) ? UINT32_MAX : (int64_t)UINT32_MAX * PAGE_ROWS;
  return !error_occurred(error) &&
         ((count >= 0 && count <= limit) || FAIL_DAMAGED(error, "a table has no valid size"));
}

PackedReader *packed_reader_create(sqlite3 *db, int format_version, Error *error) {
  PackedReader *reader = allocate(sizeof *reader, error);
  if (!reader) return NULL;
  reader->db = db;
  bool ok = format_version < 2 ||
            (reader->select_column = db_prepare(
                 db, "SELECT types, numbers, texts FROM _pages WHERE id = ?", NO_VALUES, error));
  for (StoredTableId table = 0; ok && table < STORED_TABLE_COUNT; table++) {
    if (SCHEMA[table].storage == STORE_PACKED) ok = load_table_info(reader, table, error);
  }
  if (ok) return reader;
  packed_reader_destroy(reader);
  return NULL;
}

size_t packed_row_count(const PackedReader *reader, StoredTableId table) {
  return reader->tables[table].row_count;
}

void packed_reader_destroy(PackedReader *reader) {
  if (!reader) return;
  sqlite3_finalize(reader->select_column);
  codec_free(&reader->codec);
  free(reader);
}

bool packed_page_seek(PackedPage *page, size_t row) {
  if (row - page->first_row < page->count) return true;
  size_t row_count = packed_row_count(page->reader, page->table);
  if (row >= row_count) return false;
  page->first_row = row - row % PAGE_ROWS;
  page->count = min_size(row_count - page->first_row, PAGE_ROWS);
  page->decoded = 0;
  return true;
}

static bool fail_missing(Error *error) { return FAIL_DAMAGED(error, "a table lacks some rows"); }

// Fills a column that is not stored: the ids, or NULLs.
static bool compute_column(PackedPage *page, PackedColumn *column, bool is_id, Error *error) {
  if (!packed_column_reset(column, error)) return false;
  memset(column->types, is_id ? VALUE_INTEGER : VALUE_NULL, page->count);
  for (size_t row = 0, count = page->count, first = page->first_row; row < count; row++) {
    column->numbers[row] = is_id ? (int64_t)(first + row + 1) : 0;
  }
  return true;
}

static bool read_column(PackedPage *page, int index, Error *error) {
  PackedReader *reader = page->reader;
  const PackedTableInfo *info = &reader->tables[page->table];
  PackedColumn *column = &page->columns[index];
  bool is_id = index == 0 && schema_has_ids(page->table);
  if (is_id || index >= info->column_count) return compute_column(page, column, is_id, error);

  sqlite3_stmt *select = reader->select_column;
  int64_t id = page_column_id(info->id, page->first_row / PAGE_ROWS, index);
  if (!db_bind(select, VALUES(integer_value(id)), error) || !db_step(select, error)) {
    return fail_missing(error);
  }
  Text blobs[BLOBS_IN_COLUMN];
  for (int i = 0; i < BLOBS_IN_COLUMN; i++) {
    Value blob = db_column(select, i);
    blobs[i] = blob.type == VALUE_BLOB ? blob.text : NO_TEXT;
  }
  return packed_column_decode(column, page->count, &reader->codec, blobs, error);
}

static bool select_plain_rows(PackedPage *page, Error *error) {
  if (page->plain_rows && page->next_plain_row == page->first_row) return true;
  sqlite3_finalize(page->plain_rows);
  Path sql = path_format("SELECT * FROM main.%s %s", SCHEMA[page->table].name,
                         has_plain_rowids(page->table) ? "WHERE rowid > ?" : "LIMIT -1 OFFSET ?");
  page->plain_rows = db_prepare(page->reader->db, sql.text,
                                VALUES(integer_value((int64_t)page->first_row)), error);
  return page->plain_rows != NULL;
}

// Reads all columns of a page from a table of plain rows. SQLite gives NULL for those that it
// lacks.
static bool read_plain_rows(PackedPage *page, Error *error) {
  size_t column_count = SCHEMA[page->table].column_count;
  bool ok = select_plain_rows(page, error);
  for (size_t i = 0; ok && i < column_count; i++) {
    ok = packed_column_reset(&page->columns[i], error);
  }
  for (size_t row = 0; ok && row < page->count; row++) {
    ok = db_step(page->plain_rows, error) || fail_missing(error);
    for (size_t i = 0; ok && i < column_count; i++) {
      Value value = db_column(page->plain_rows, (int)i);
      ok = packed_column_set(&page->columns[i], row, &value, error);
    }
  }
  ok = ok && (!schema_has_ids(page->table) ||
              (size_t)page->columns[0].numbers[page->count - 1] == page->first_row + page->count ||
              fail_missing(error));
  page->next_plain_row = ok ? page->first_row + page->count : SIZE_MAX;
  return ok;
}

const PackedColumn *packed_page_decode(PackedPage *page, int column, Error *error) {
  assert(page->count && (size_t)column < SCHEMA[page->table].column_count);
  bool is_packed = page->reader->tables[page->table].is_packed;
  if (!(is_packed ? read_column(page, column, error) : read_plain_rows(page, error))) return NULL;
  page->decoded |= is_packed ? 1U << column : UINT32_MAX;
  return &page->columns[column];
}

const int64_t *packed_integers(PackedPage *page, int column, Error *error) {
  const PackedColumn *values = packed_column(page, column, error);
  bool ok = values && (values->has_only_integers ||
                       FAIL_DAMAGED(error, "a column of integers holds something else"));
  return ok ? values->numbers : NULL;
}

void packed_page_free(PackedPage *page) {
  for (size_t i = 0; i < MAX_PACKED_COLUMNS; i++) packed_column_free(&page->columns[i]);
  sqlite3_finalize(page->plain_rows);
  *page = packed_page(page->reader, page->table);
}
