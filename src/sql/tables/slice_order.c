#include "sql/tables/slice_order.h"

#include <assert.h>
#include <stdlib.h>

#include "base/numbers.h"

static int compare_names(const void *left, const void *right, void *table) {
  Text a = frame_name(table, *(const uint32_t *)left);
  Text b = frame_name(table, *(const uint32_t *)right);
  return a.data && b.data ? text_compare(a, b) : !b.data - !a.data;
}

bool rank_stacks_by_name(Trace *trace, Buffer *ranks, Error *error) {
  StackTable *table = &trace->stacks;
  if (!stack_table_load(table, error)) return false;
  uint32_t count = (uint32_t)frame_count(table);
  Buffer memory = {0};
  bool ok = buffer_zero_extend(&memory, (2 * (size_t)count + 1) * sizeof(uint32_t)) &&
            buffer_zero_extend(ranks, (stack_count(table) + 1) * sizeof(uint32_t));
  if (ok) {
    uint32_t *order = BUFFER_ITEMS(uint32_t, &memory);
    uint32_t *of_frame = order + count;
    assert(order && ranks->data);
    for (uint32_t i = 0; i < count; i++) order[i] = i + 1;
    qsort_r(order, count, sizeof *order, compare_names, table);
    for (uint32_t i = 0, rank = 0; i < count; i++) {
      if (i && compare_names(&order[i - 1], &order[i], table)) rank++;
      of_frame[order[i]] = rank;
    }
    for (size_t id = 1; id <= stack_count(table); id++) {
      BUFFER_ITEMS(uint32_t, ranks)[id] = of_frame[stack_entry(table, (int64_t)id)->frame];
    }
  }
  buffer_free(&memory);
  return ok || FAIL_MEMORY(error);
}

bool read_durations(Block *block, SliceOrder order, Durations *durations, Error *error) {
  *durations =
      (Durations){block_column(block, SLICE_DUR, error), .first_id = block->info->first_id};
  if (order == ORDER_BY_FINISHED_DUR)
    durations->unfinished = block_column(block, SLICE_UNFINISHED, error);
  return !error_occurred(error);
}

static int compare_sort_keys(const void *left, const void *right) {
  SortKey a = *(const SortKey *)left;
  SortKey b = *(const SortKey *)right;
  return sort_key_is_after(a, b) - sort_key_is_after(b, a);
}

// The longest slices so far.
typedef struct {
  size_t count;  // how many are wanted
  Buffer keys;   // SortKey: the candidates
  SortKey last;  // the cutoff: no key after it can be in the top k
} TopK;

static void trim_to_top_k(TopK *top_k) {
  size_t count = BUFFER_COUNT(SortKey, &top_k->keys);
  if (!count || count < top_k->count) return;
  qsort(top_k->keys.data, count, sizeof(SortKey), compare_sort_keys);
  top_k->keys.size = top_k->count * sizeof(SortKey);
  top_k->last = BUFFER_ITEMS(SortKey, &top_k->keys)[top_k->count - 1];
}

static bool add_block(TopK *top_k, const EventScan *scan, const SliceRequest *request,
                      Error *error) {
  Durations durations;
  if (!read_durations(scan->block, request->order, &durations, error)) return false;
  for (size_t row = scan->row;
       (row = prefilter_next(request->prefilter, scan, row, error)) < scan->end_row; row++) {
    SortKey key = sort_key_by_dur(&durations, row);
    if (sort_key_is_after(key, top_k->last)) continue;
    if (!BUFFER_PUSH(&top_k->keys, key)) return FAIL_MEMORY(error);
    if (BUFFER_COUNT(SortKey, &top_k->keys) == 2 * top_k->count) trim_to_top_k(top_k);
  }
  return !error_occurred(error);
}

// Fills `keys` with the lower bound of each block, sorted.
static bool rank_blocks(const BlockIndex *index, Buffer *keys, Error *error) {
  for (BlockRange rest = block_index_all(index); rest.at < rest.end; rest.at++) {
    SortKey key = first_sort_key_by_dur(rest.at);
    if (!BUFFER_PUSH(keys, key)) return FAIL_MEMORY(error);
  }
  if (keys->size)
    qsort(keys->data, BUFFER_COUNT(SortKey, keys), sizeof(SortKey), compare_sort_keys);
  return true;
}

SortKey sort_key_of_nth_longest(SqlSession *session, const SliceRequest *request, size_t count) {
  Error *error = &session->error;
  const BlockIndex *index = &session->trace->indexes[EVENTS_SLICES];
  TopK top_k = {count, .last = LAST_SORT_KEY};
  EventScan scan = {0};
  Buffer blocks = {0};
  bool ok = rank_blocks(index, &blocks, error);
  for (size_t i = 0; ok && i < BUFFER_COUNT(SortKey, &blocks); i++) {
    SortKey best = BUFFER_ITEMS(SortKey, &blocks)[i];
    if (sort_key_is_after(best, top_k.last)) break;
    const BlockInfo *info = blocks_from_id(block_index_all(index), best.id).at;
    EventFilter filter = request->filter;
    filter.id = (Bounds){max_int64(filter.id.low, best.id),
                         min_int64(filter.id.high, best.id + (int64_t)info->count - 1)};
    ok = event_scan_start(&scan, session->trace, EVENTS_SLICES, filter, error) &&
         (!scan.block || add_block(&top_k, &scan, request, error)) &&
         progress_update(&session->progress, 0, error);
  }
  trim_to_top_k(&top_k);
  event_scan_stop(&scan);
  BUFFERS_FREE(&blocks, &top_k.keys);
  return top_k.last;
}
