#include "store/tracefile/packed_index.h"

#include <stdlib.h>

static PackedIndex *add_index(PackedIndex **list, KeyColumns columns, Error *error) {
  PackedIndex *index = allocate(sizeof *index, error);
  if (!index) return NULL;
  *index = (PackedIndex){*list, columns, .rows.record_words = 1};
  for (unsigned rest = columns.all; rest; rest &= rest - 1) {
    index->rows.keys_with_is |= (columns.with_is >> __builtin_ctz(rest) & 1)
                                << index->rows.key_count;
    index->rows.key_count++;
  }
  return *list = index;
}

static bool add_page(PackedIndex *index, PackedPage *page, Error *error) {
  const PackedColumn *columns[MAX_INDEX_KEYS];
  size_t count = 0;
  for (unsigned rest = index->columns.all; rest; rest &= rest - 1) {
    if (!(columns[count++] = packed_column(page, __builtin_ctz(rest), error))) return false;
  }
  for (size_t row = 0; row < page->count; row++) {
    Value keys[MAX_INDEX_KEYS];
    for (size_t i = 0; i < count; i++) keys[i] = packed_value(columns[i], row);
    int64_t record = (int64_t)(page->first_row + row);
    if (!transient_index_add(&index->rows, keys, &record, error)) return false;
  }
  return true;
}

static bool build(PackedIndex *index, PackedReader *reader, StoredTableId table, Error *error) {
  PackedPage page = packed_page(reader, table);
  bool ok = true;
  while (ok && packed_page_next(&page)) ok = add_page(index, &page, error);
  packed_page_free(&page);
  if (ok && transient_index_finish(&index->rows, error)) return true;
  transient_index_free(&index->rows);
  return false;
}

PackedIndex *packed_index_get(PackedIndex **list, KeyColumns columns, PackedReader *reader,
                              StoredTableId table, Error *error) {
  enum { INDEXED_ROW_COST = 4 };
  PackedIndex *index = *list;
  while (index &&
         (index->columns.all != columns.all || index->columns.with_is != columns.with_is)) {
    index = index->next;
  }
  if (!index) return add_index(list, columns, error);
  bool is_due = index->waste > INDEXED_ROW_COST * (uint64_t)packed_row_count(reader, table);
  return index->rows.is_finished || !is_due || build(index, reader, table, error) ? index : NULL;
}

void packed_indexes_free(PackedIndex *list) {
  for (PackedIndex *next; list; list = next) {
    next = list->next;
    transient_index_free(&list->rows);
    free(list);
  }
}
