#include "sql/tables/sorted_events.h"

#include <stdlib.h>

#include "sql/tables/event_copy.h"

#define FIRST_SORT_KEY ((SortKey){INT64_MIN, -1})
#define LAST_SORT_KEY ((SortKey){INT64_MAX, INT64_MAX})

static bool is_after(SortKey a, SortKey b) {
  return a.rank != b.rank ? a.rank > b.rank : a.id > b.id;
}

static int compare_sort_keys(const void *left, const void *right) {
  SortKey a = *(const SortKey *)left;
  SortKey b = *(const SortKey *)right;
  return is_after(a, b) - is_after(b, a);
}

static SortKey key_of(const EventOrder *order, const EventScan *event, Error *error) {
  return (SortKey){order_term_rank(order->terms, event, error),
                   order->count == 1 ? event_id(event) : INT64_MAX};
}

static SortKey lowest_key_in(const EventOrder *order, const BlockInfo *info) {
  return (SortKey){order_term_lowest_rank(order->terms, info), info->first_id};
}

// Moves to the next event of the scan's block that passes the filter, from the current one on.
static bool finds_row(const SortedEvents *sorted, EventScan *scan) {
  scan->row = row_filter_next(sorted->request.filter, scan, scan->row, sorted->session);
  return scan->row < scan->end_row && !error_occurred(&sorted->session->error);
}

// Keeps only the first `first_rows` keys, and lowers sorted->last to the last of those.
static void trim_candidates(SortedEvents *sorted, Buffer *candidates) {
  size_t wanted = sorted->request.first_rows;
  size_t count = BUFFER_COUNT(SortKey, candidates);
  if (!count || count < wanted) return;
  qsort(candidates->data, count, sizeof(SortKey), compare_sort_keys);
  candidates->size = wanted * sizeof(SortKey);
  sorted->last = BUFFER_ITEMS(SortKey, candidates)[wanted - 1];
}

static bool add_candidates(SortedEvents *sorted, EventScan *scan, Buffer *candidates) {
  Error *error = &sorted->session->error;
  for (; finds_row(sorted, scan); scan->row++) {
    SortKey key = key_of(sorted->request.order, scan, error);
    if (!is_after(sorted->last, key)) continue;
    if (!BUFFER_PUSH(candidates, key)) return FAIL_MEMORY(error);
    if (BUFFER_COUNT(SortKey, candidates) == 2 * sorted->request.first_rows) {
      trim_candidates(sorted, candidates);
    }
  }
  return !error_occurred(error) && progress_update(&sorted->session->progress, 0, error);
}

// Fills `keys` with the lowest key of each block that the request may read, sorted.
static bool rank_blocks(const SortRequest *request, const BlockIndex *index, Buffer *keys,
                        Error *error) {
  Bounds owner = request->range.owner;
  BlockRange rest =
      owner.low == owner.high ? block_index_owner(index, owner.low) : block_index_all(index);
  for (; rest.at < rest.end; rest.at++) {
    SortKey key = lowest_key_in(request->order, rest.at);
    if (!BUFFER_PUSH(keys, key)) return FAIL_MEMORY(error);
  }
  if (keys->size) {
    qsort(keys->data, BUFFER_COUNT(SortKey, keys), sizeof(SortKey), compare_sort_keys);
  }
  return true;
}

// Lowers sorted->last to the key of the last of the first rows. It reads the most promising blocks
// first, and so often little more than those that hold these rows.
static bool find_last_of_first_rows(SortedEvents *sorted) {
  const SortRequest *request = &sorted->request;
  Trace *trace = sorted->session->trace;
  Error *error = &sorted->session->error;
  const BlockIndex *index = &trace->indexes[request->kind];
  EventScan scan = {0};
  Buffer blocks = {0};
  Buffer candidates = {0};
  bool ok = rank_blocks(request, index, &blocks, error);
  for (size_t i = 0; ok && i < BUFFER_COUNT(SortKey, &blocks); i++) {
    SortKey lowest = BUFFER_ITEMS(SortKey, &blocks)[i];
    if (is_after(lowest, sorted->last)) break;
    const BlockInfo *info = blocks_from_id(block_index_all(index), lowest.id).at;
    EventFilter range = request->range;
    range.id = (Bounds){max_int64(range.id.low, lowest.id),
                        min_int64(range.id.high, lowest.id + (int64_t)info->count - 1)};
    ok = event_scan_start(&scan, trace, request->kind, range, error) &&
         (!scan.block || add_candidates(sorted, &scan, &candidates));
  }
  trim_candidates(sorted, &candidates);
  event_scan_stop(&scan);
  BUFFERS_FREE(&blocks, &candidates);
  return ok;
}

// A sorter's record has the ranks, and then the copy of the event.
static bool sort_block(SortedEvents *sorted, EventScan *scan, SortKey after) {
  const EventOrder *order = sorted->request.order;
  Error *error = &sorted->session->error;
  if (is_after(lowest_key_in(order, scan->block->info), sorted->last)) return true;
  int64_t record[MAX_RECORD_WORDS];
  for (; finds_row(sorted, scan); scan->row++) {
    SortKey key = key_of(order, scan, error);
    if (!is_after(key, after) || is_after(key, sorted->last)) continue;
    record[0] = key.rank;
    for (size_t i = 1; i < order->count; i++) {
      record[i] = order_term_rank(&order->terms[i], scan, error);
    }
    if (!event_record_fill(record + order->count, scan, sorted->request.columns, error) ||
        !sorter_add(sorted->sorter, record, error)) {
      return false;
    }
  }
  return !error_occurred(error) && progress_update(&sorted->session->progress, 0, error);
}

// Sorts the events whose keys are after `after`, up to sorted->last.
static bool sort_after(SortedEvents *sorted, SortKey after) {
  const SortRequest *request = &sorted->request;
  SqlSession *session = sorted->session;
  Error *error = &session->error;
  size_t terms = request->order->count;
  size_t words = terms + event_record_words(request->columns);
  assert(words <= MAX_RECORD_WORDS);
  sorted_events_stop(sorted);
  sorted->sorter = sorter_create(&session->space, words * sizeof(int64_t), terms, error);
  EventScan scan = {0};
  bool ok = sorted->sorter &&
            event_scan_start(&scan, session->trace, request->kind, request->range, error);
  while (ok && scan.block) {
    ok = sort_block(sorted, &scan, after) && event_scan_next_block(&scan, error);
  }
  event_scan_stop(&scan);
  return ok;
}

bool sorted_events_start(SortedEvents *sorted, const SortRequest *request, SqlSession *session) {
  sorted_events_stop(sorted);
  *sorted = (SortedEvents){.session = session, .request = *request, .last = LAST_SORT_KEY};
  return event_order_prepare(request->order, request->range, request->filter, session) &&
         (!request->first_rows || find_last_of_first_rows(sorted)) &&
         sort_after(sorted, FIRST_SORT_KEY);
}

const int64_t *sorted_events_next(SortedEvents *sorted) {
  Error *error = &sorted->session->error;
  const int64_t *record = sorter_next(sorted->sorter, error);
  if (!record && !error_occurred(error) && is_after(LAST_SORT_KEY, sorted->last)) {
    SortKey after = sorted->last;
    sorted->last = LAST_SORT_KEY;
    if (sort_after(sorted, after)) record = sorter_next(sorted->sorter, error);
  }
  return record ? record + sorted->request.order->count : NULL;
}

void sorted_events_stop(SortedEvents *sorted) {
  sorter_destroy(sorted->sorter);
  sorted->sorter = NULL;
}
