#include "store/tracefile/mapping_table.h"

typedef struct {
  uint32_t file;  // both are ids in `texts`
  uint32_t build_id;
  AddressKind kind;
} Row;

static uint32_t keep_text(MappingTable *table, Text text, Error *error) {
  return text.size ? interner_add(&table->texts, text, error) : 0;
}

static bool add_page(MappingTable *table, PackedPage *page, Error *error) {
  const PackedColumn *files = packed_column(page, COLUMN_OF(mappings, file), error);
  const PackedColumn *build_ids = packed_column(page, COLUMN_OF(mappings, build_id), error);
  const PackedColumn *kinds = packed_column(page, COLUMN_OF(mappings, address_kind), error);
  if (!files || !build_ids || !kinds) return false;
  for (size_t i = 0; i < page->count; i++) {
    Row row = {keep_text(table, packed_text(files, i), error),
               keep_text(table, packed_text(build_ids, i), error),
               address_kind_named(packed_text(kinds, i))};
    BUFFER_PUSH(&table->rows, row);
  }
  return buffer_check(&table->rows, error) && !error_occurred(error);
}

bool mapping_table_load(MappingTable *table, PackedReader *reader, Error *error) {
  PackedPage page = packed_page(reader, TABLE_mappings);
  bool ok = true;
  while (ok && packed_page_next(&page)) ok = add_page(table, &page, error);
  packed_page_free(&page);
  return ok;
}

size_t mapping_table_count(const MappingTable *table) { return BUFFER_COUNT(Row, &table->rows); }

Mapping mapping_table_get(const MappingTable *table, int64_t id) {
  if (id < 1 || (size_t)id > mapping_table_count(table)) return (Mapping){0};
  Row row = BUFFER_ITEMS(Row, &table->rows)[id - 1];
  return (Mapping){interner_key(&table->texts, row.file), interner_key(&table->texts, row.build_id),
                   row.kind};
}

bool mapping_table_read_page(MappingTable *table, PackedPage *frames, Error *error) {
  return !mapping_table_count(table) ||
         ((table->addresses = packed_integers(frames, COLUMN_OF(frames, address), error)) &&
          (table->mapping_ids = packed_integers(frames, COLUMN_OF(frames, mapping_id), error)));
}

void mapping_table_free(MappingTable *table) {
  interner_free(&table->texts);
  buffer_free(&table->rows);
}
