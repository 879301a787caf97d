#include "export/parquet/stored_tables.h"

// Of the columns without a type, those of totals hold numbers, and the others may hold text too.
static TableColumn describe(const StoredTable *table, const StoredColumn *column) {
  Text type = text_of(column->type);
  if (type.size) {
    return (TableColumn){column->name,
                         text_starts_with(type, TEXT("INTEGER")) ? PARQUET_INT64 : PARQUET_STRING,
                         false};
  }
  bool has_metric = false;
  for (size_t i = 0; i < table->column_count; i++) {
    has_metric |= table->columns[i].is_id && table->columns[i].id_of == TABLE_metrics;
  }
  return (TableColumn){column->name, has_metric ? PARQUET_DOUBLE : PARQUET_STRING, true};
}

static bool add_plain_rows(TableFile *file, StoredTableId table) {
  Error *error = file->export->error;
  Buffer sql = {0};
  schema_add_select(&sql, (StoredRow){table, NULL});
  sqlite3_stmt *row = buffer_check(&sql, error) ? db_prepare(file->export->analysis->trace->db,
                                                             sql.data, NO_VALUES, error)
                                                : NULL;
  while (row && db_step(row, error)) {
    for (size_t i = 0; i < file->column_count; i++) table_file_add(file, i, db_column(row, (int)i));
    if (!budget_check(error) || !table_file_end_rows(file, 1)) break;
  }
  sqlite3_finalize(row);
  buffer_free(&sql);
  return !error_occurred(error);
}

static void add_packed_column(TableFile *file, PackedPage *page, size_t index, size_t first,
                              size_t count) {
  ParquetColumn *target = table_file_column(file, index);
  if (index == 0 && schema_has_ids(page->table)) {
    parquet_add_sequence(target, (int64_t)(page->first_row + first + 1), 1, count);
    return;
  }
  const PackedColumn *column = packed_column(page, (int)index, file->export->error);
  if (!column) return;
  if (target->type == PARQUET_INT64 && column->has_only_integers &&
      !memchr(column->types + first, VALUE_NULL, count)) {
    parquet_add_all(target, column->numbers + first, count);
    return;
  }
  for (size_t row = first; row < first + count; row++) {
    table_file_add(file, index, packed_value(column, row));
  }
}

static bool add_packed_rows(TableFile *file, StoredTableId table) {
  PackedPage page = packed_page(file->export->analysis->trace->packed, table);
  bool ok = true;
  while (ok && packed_page_next(&page)) {
    for (size_t first = 0, count; ok && first < page.count; first += count) {
      count = min_size(page.count - first, parquet_room(&file->writer));
      for (size_t i = 0; i < file->column_count; i++)
        add_packed_column(file, &page, i, first, count);
      ok = table_file_end_rows(file, count);
    }
  }
  packed_page_free(&page);
  return ok;
}

bool stored_table_write(TableFile *file, StoredTableId table) {
  const StoredTable *stored = &SCHEMA[table];
  TableColumn columns[MAX_TABLE_COLUMNS];
  assert(stored->column_count <= MAX_TABLE_COLUMNS);
  for (size_t i = 0; i < stored->column_count; i++)
    columns[i] = describe(stored, &stored->columns[i]);
  return table_file_begin(file, columns, stored->column_count) &&
         (stored->storage == STORE_PACKED ? add_packed_rows : add_plain_rows)(file, table);
}
