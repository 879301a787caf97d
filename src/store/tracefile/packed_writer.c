#include "store/tracefile/packed_writer.h"

#include <stdlib.h>

#include "store/tracefile/packed_column.h"

// A page with more text than this is stored before the next is begun, so that such pages cannot
// pile up in the queue.
enum { MAX_QUEUED_TEXT_SIZE = 4 << 20 };

struct PendingPage {
  BlockWriter *file;
  StoredTableId table;
  size_t number;
  size_t count;
  size_t first_column;  // ids are not stored
  PackedColumn columns[MAX_PACKED_COLUMNS];
};

static void free_page(PendingPage *page) {
  for (size_t i = 0; page && i < MAX_PACKED_COLUMNS; i++) packed_column_free(&page->columns[i]);
  free(page);
}

static bool store_page(void *argument, Error *error) {
  PendingPage *page = argument;
  BlockWriter *file = page->file;
  Buffer blobs[BLOBS_IN_COLUMN] = {0};
  bool ok = true;
  for (size_t i = page->first_column; ok && i < SCHEMA[page->table].column_count; i++) {
    int64_t id = page_column_id(page->table, page->number, (int)i);
    ok = packed_column_encode(&page->columns[i], page->count, &file->codec, blobs, error) &&
         schema_insert(file->inserter,
                       STORED_ROW(_pages, .id = integer_value(id),
                                  .types = blob_value(buffer_text(&blobs[BLOB_TYPES])),
                                  .numbers = blob_value(buffer_text(&blobs[BLOB_NUMBERS])),
                                  .texts = blob_value(buffer_text(&blobs[BLOB_TEXTS]))),
                       error);
  }
  write_behind_catch_up(file->write_behind);
  for (size_t i = 0; i < BLOBS_IN_COLUMN; i++) buffer_free(&blobs[i]);
  free_page(page);
  return ok;
}

static bool submit_page(PackedWriter *writer, StoredTableId table, Error *error) {
  PendingPage *page = writer->pages[table];
  if (!page) return true;
  writer->pages[table] = NULL;
  size_t text_size = 0;
  for (size_t i = 0; i < MAX_PACKED_COLUMNS; i++) text_size += page->columns[i].texts.size;
  return background_submit(writer->background, store_page, page, error) &&
         (text_size <= MAX_QUEUED_TEXT_SIZE || background_wait(writer->background, error));
}

static PendingPage *start_page(PackedWriter *writer, StoredTableId table, Error *error) {
  assert(SCHEMA[table].storage == STORE_PACKED && SCHEMA[table].column_count <= MAX_PACKED_COLUMNS);
  PendingPage *page = submit_page(writer, table, error) ? allocate(sizeof *page, error) : NULL;
  if (!page) return NULL;
  *page = (PendingPage){writer->file, table, writer->row_counts[table] / PAGE_ROWS,
                        .first_column = schema_has_ids(table)};
  for (size_t i = page->first_column; i < SCHEMA[table].column_count; i++) {
    if (packed_column_reset(&page->columns[i], error)) continue;
    free_page(page);
    return NULL;
  }
  return writer->pages[table] = page;
}

static inline PendingPage *page_with_room(PackedWriter *writer, StoredTableId table, Error *error) {
  PendingPage *page = writer->pages[table];
  return page && page->count < PAGE_ROWS ? page : start_page(writer, table, error);
}

bool packed_writer_add(PackedWriter *writer, StoredRow row, Error *error) {
  PendingPage *page = page_with_room(writer, row.table, error);
  if (!page) return false;
  assert(!page->first_column || (size_t)row.values[0].integer == writer->row_counts[row.table] + 1);
  for (size_t i = page->first_column, end = SCHEMA[row.table].column_count; i < end; i++) {
    if (!packed_column_set(&page->columns[i], page->count, &row.values[i], error)) return false;
  }
  page->count++;
  writer->row_counts[row.table]++;
  return true;
}

static void set_integers(PackedColumn *column, size_t first_row, const int64_t *restrict values,
                         size_t count, bool is_zero_null) {
  memcpy(column->numbers + first_row, values, count * sizeof *values);
  uint8_t *restrict types = column->types + first_row;
  memset(types, VALUE_INTEGER, count);
  for (size_t i = 0; is_zero_null && i < count; i++) {
    if (!values[i]) types[i] = VALUE_NULL;
  }
}

bool packed_writer_add_integers(PackedWriter *writer, StoredTableId table,
                                const int64_t *const *columns, size_t count, Error *error) {
  for (size_t done = 0; done < count;) {
    PendingPage *page = page_with_room(writer, table, error);
    if (!page) return false;
    size_t rows = min_size(count - done, PAGE_ROWS - page->count);
    for (size_t i = page->first_column; i < SCHEMA[table].column_count; i++) {
      const StoredColumn *column = &SCHEMA[table].columns[i];
      bool is_zero_null = column->is_id && !strstr(column->type, "NOT NULL");
      set_integers(&page->columns[i], page->count, columns[i] + done, rows, is_zero_null);
    }
    page->count += rows;
    writer->row_counts[table] += rows;
    done += rows;
  }
  return true;
}

bool packed_writer_finish(PackedWriter *writer, Error *error) {
  bool ok = true;
  for (StoredTableId table = 0; ok && table < STORED_TABLE_COUNT; table++) {
    ok = submit_page(writer, table, error);
  }
  ok = ok && background_wait(writer->background, error);
  for (StoredTableId table = 0; ok && table < STORED_TABLE_COUNT; table++) {
    if (SCHEMA[table].storage != STORE_PACKED) continue;
    StoredRow row = STORED_ROW(_packed_tables, .id = integer_value(table),
                               .name = string_value(SCHEMA[table].name),
                               .row_count = integer_value((int64_t)writer->row_counts[table]),
                               .column_count = integer_value((int64_t)SCHEMA[table].column_count));
    ok = schema_insert(writer->file->inserter, row, error);
  }
  return ok;
}

void packed_writer_free(PackedWriter *writer) {
  for (StoredTableId table = 0; table < STORED_TABLE_COUNT; table++) {
    free_page(writer->pages[table]);
  }
}
