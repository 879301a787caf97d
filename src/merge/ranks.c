#include "merge/ranks.h"

#include <stdlib.h>

typedef struct {
  int64_t rank;
  uint32_t item;
  uint32_t group;  // at first the id of its directory, and then the number of its run
} ItemRank;

bool rank_order_add(RankOrder *order, uint32_t item, int64_t rank, Text name, Error *error) {
  const char *slash = name.size ? memrchr(name.data, '/', name.size) : NULL;
  Text directory = slash ? text_between(name.data, slash) : TEXT("");
  ItemRank added = {rank, item, interner_add(&order->directories, directory, error)};
  return added.group && (BUFFER_PUSH(&order->ranks, added) || FAIL_MEMORY(error));
}

static int compare_ranks(const void *left, const void *right) {
  const ItemRank *a = left;
  const ItemRank *b = right;
  if (a->group != b->group) return a->group < b->group ? -1 : 1;
  if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
  return (a->item > b->item) - (a->item < b->item);
}

// Replaces each directory by its run. The ranks are sorted by directory.
static bool find_runs(ItemRank *ranks, size_t count, Error *error) {
  Interner seen = {0};  // the ranks of the current run
  uint32_t run = 0;
  for (size_t first = 0, end = 0; first < count; first = end) {
    bool repeats = false;
    for (; end < count && ranks[end].group == ranks[first].group; end++) {
      repeats |= interner_find(&seen, KEY_OF(ranks[end].rank)) != 0;
    }
    if (repeats) interner_free(&seen);
    run += repeats;
    for (size_t i = first; i < end; i++) {
      ranks[i].group = run;
      interner_add(&seen, KEY_OF(ranks[i].rank), error);
    }
  }
  interner_free(&seen);
  return !error_occurred(error);
}

// Deals the items with ranks out to the positions that those items have.
static bool arrange(const ItemRank *ranks, size_t count, uint32_t *sorted, size_t item_count,
                    Error *error) {
  enum { HAS_RANK = 1, IS_TAKEN = 2 };
  Buffer memory = {0};
  if (!buffer_zero_extend(&memory, item_count)) return FAIL_MEMORY(error);
  uint8_t *flags = BUFFER_ITEMS(uint8_t, &memory);
  for (size_t i = 0; i < count; i++) flags[ranks[i].item] = HAS_RANK;
  size_t position = 0;
  for (size_t i = 0; i < count; i++) {
    if (flags[ranks[i].item] & IS_TAKEN) continue;
    flags[ranks[i].item] |= IS_TAKEN;
    while (!flags[position]) position++;
    sorted[position++] = ranks[i].item;
  }
  buffer_free(&memory);
  return true;
}

bool rank_order_sort(RankOrder *order, size_t item_count, Buffer *sorted, Error *error) {
  for (uint32_t item = 0; item < item_count; item++) BUFFER_PUSH(sorted, item);
  if (!buffer_check(sorted, error)) return false;
  ItemRank *ranks = BUFFER_ITEMS(ItemRank, &order->ranks);
  size_t count = BUFFER_COUNT(ItemRank, &order->ranks);
  if (!count) return true;
  assert(ranks[count - 1].item < item_count);
  qsort(ranks, count, sizeof *ranks, compare_ranks);
  if (!find_runs(ranks, count, error)) return false;
  qsort(ranks, count, sizeof *ranks, compare_ranks);
  return arrange(ranks, count, BUFFER_ITEMS(uint32_t, sorted), item_count, error);
}

void rank_order_free(RankOrder *order) {
  interner_free(&order->directories);
  buffer_free(&order->ranks);
}
