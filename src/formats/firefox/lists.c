#include "formats/firefox/lists.h"

#include <stdlib.h>

typedef struct {
  int64_t start;
  int64_t end;
  int64_t library;
} Range;

void string_list_load(StringList *list, const Column *column, Error *error) {
  list->bytes.size = list->ends.size = 0;
  Buffer unescaped = {0};
  ColumnCursor cells = column_read(column);
  while (cells.left) {
    buffer_add(&list->bytes, json_text(cell_json(column_next(&cells)), &unescaped));
    BUFFER_PUSH(&list->ends, list->bytes.size);
  }
  buffer_check(&unescaped, error);
  buffer_check(&list->bytes, error);
  buffer_check(&list->ends, error);
  buffer_free(&unescaped);
  column_cursor_free(&cells);
}

Text string_list_at(const StringList *list, int64_t index) {
  if (index < 0 || (size_t)index >= BUFFER_COUNT(size_t, &list->ends)) return NO_TEXT;
  const size_t *ends = BUFFER_ITEMS(size_t, &list->ends);
  const char *bytes = buffer_text(&list->bytes).data;
  return text_between(bytes + (index ? ends[index - 1] : 0), bytes + ends[index]);
}

void string_list_free(StringList *list) { BUFFERS_FREE(&list->bytes, &list->ends); }

static int compare_ranges(const void *a, const void *b) {
  const Range *first = a;
  const Range *second = b;
  return (first->start > second->start) - (first->start < second->start);
}

void library_list_load(LibraryList *list, const FirefoxLibraries *libraries, Error *error) {
  string_list_load(&list->names, &libraries->name, error);
  string_list_load(&list->paths, &libraries->path, error);
  string_list_load(&list->code_ids, &libraries->code_id, error);
  list->ranges.size = 0;
  ColumnCursor starts = column_read(&libraries->start);
  ColumnCursor ends = column_read(&libraries->end);
  for (Range range = {0}; starts.left; range.library++) {
    bool has_start = cell_scaled(column_next(&starts), 0, &range.start);
    bool has_end = cell_scaled(column_next(&ends), 0, &range.end);
    if (has_start && has_end) BUFFER_PUSH(&list->ranges, range);
  }
  COLUMN_CURSORS_FREE(&starts, &ends);
  if (buffer_check(&list->ranges, error) && list->ranges.size) {
    qsort(list->ranges.data, BUFFER_COUNT(Range, &list->ranges), sizeof(Range), compare_ranges);
  }
}

static int compare_address(const void *key, const void *item) {
  int64_t address = *(const int64_t *)key;
  const Range *range = item;
  return (address >= range->end) - (address < range->start);
}

Text library_list_find(const LibraryList *list, uint64_t address) {
  if (!list->ranges.size || address > INT64_MAX) return NO_TEXT;
  int64_t key = (int64_t)address;
  const Range *range = bsearch(&key, list->ranges.data, BUFFER_COUNT(Range, &list->ranges),
                               sizeof(Range), compare_address);
  return range ? string_list_at(&list->names, range->library) : NO_TEXT;
}

Mapping library_list_mapping(const LibraryList *list, int64_t index) {
  Text path = string_list_at(&list->paths, index);
  return (Mapping){path.size ? path : string_list_at(&list->names, index),
                   string_list_at(&list->code_ids, index), ADDRESS_RELATIVE};
}

void library_list_free(LibraryList *list) {
  string_list_free(&list->paths);
  string_list_free(&list->code_ids);
  string_list_free(&list->names);
  buffer_free(&list->ranges);
}
