#include "symbols/ranges.h"

#include <stdlib.h>

void ranges_add(Ranges *ranges, uint64_t start, uint64_t end, uint32_t id) {
  Range range = {.start = start, .end = end, .id = id};
  if (start < end) BUFFER_PUSH(&ranges->items, range);
}

static int compare_outermost_first(const void *left, const void *right) {
  const Range *a = left;
  const Range *b = right;
  if (a->start != b->start) return a->start < b->start ? -1 : 1;
  if (a->end != b->end) return a->end > b->end ? -1 : 1;
  return (a->id > b->id) - (a->id < b->id);
}

// Goes outwards from `position` to a range that ends after `address`. Returns 0 if there is none.
static uint32_t first_open_at(const Range *items, uint32_t position, uint64_t address) {
  while (position && items[position - 1].end <= address) position = items[position - 1].outer;
  return position;
}

bool ranges_sort(Ranges *ranges, Error *error) {
  if (!buffer_check(&ranges->items, error)) {
    ranges_free(ranges);
    return false;
  }
  Range *items = BUFFER_ITEMS(Range, &ranges->items);
  size_t count = BUFFER_COUNT(Range, &ranges->items);
  if (count) qsort(items, count, sizeof *items, compare_outermost_first);
  for (uint32_t i = 0; i < count; i++) items[i].outer = first_open_at(items, i, items[i].start);
  return true;
}

const Range *ranges_find(const Ranges *ranges, uint64_t address) {
  const Range *items = BUFFER_ITEMS(Range, &ranges->items);
  size_t started = 0;
  for (size_t end = BUFFER_COUNT(Range, &ranges->items); started < end;) {
    size_t middle = started + (end - started) / 2;
    if (items[middle].start <= address) {
      started = middle + 1;
    } else {
      end = middle;
    }
  }
  uint32_t position = first_open_at(items, (uint32_t)started, address);
  return position ? &items[position - 1] : NULL;
}

void ranges_free(Ranges *ranges) { buffer_free(&ranges->items); }
