// A record holds an event's ranks, and then its copy (event_copy.h). The copy starts with the
// event's position, so the record starts with the whole sort key.
#include "sql/tables/sorted_events.h"

#include <stdlib.h>

#include "base/run_sort.h"
#include "sql/tables/event_copy.h"

static RecordShape record_shape(const SortRequest *request) {
  size_t terms = request->order->count;
  return (RecordShape){terms + event_record_words(request->columns), terms + 1};
}

static int compare_keys(const void *left, const void *right, void *shape) {
  return compare_records(left, right, ((const RecordShape *)shape)->key_words);
}

static void sort_records(Buffer *records, RecordShape shape) {
  size_t size = shape.words * sizeof(int64_t);
  if (records->size) qsort_r(records->data, records->size / size, size, compare_keys, &shape);
}

// Positive if `key` comes after the first rows.
static inline int compare_with_last(const SortedEvents *sorted, const int64_t *key) {
  return compare_records(key, sorted->last, sorted->request.order->count + 1);
}

// Moves to the next event of the scan's block that passes the filter, from the current one on, and
// reads its key.
static inline bool find_next_key(const SortedEvents *sorted, EventScan *scan, int64_t *key) {
  const EventOrder *order = sorted->request.order;
  Error *error = &sorted->session->error;
  scan->row = row_filter_next(sorted->request.filter, scan, scan->row, sorted->session);
  if (scan->row >= scan->end_row) return false;
  for (size_t i = 0; i < order->count; i++) key[i] = order_term_rank(&order->terms[i], scan, error);
  key[order->count] = event_position(scan);
  return !error_occurred(error);
}

static bool copy_event(const SortedEvents *sorted, const EventScan *scan, int64_t *record) {
  return event_record_fill(record + sorted->request.order->count, scan, sorted->request.columns,
                           &sorted->session->error);
}

// Sorts the candidates for the first rows, and drops those that are too many.
static void trim_first_rows(SortedEvents *sorted) {
  RecordShape shape = record_shape(&sorted->request);
  Buffer *rows = &sorted->first_records;
  size_t wanted_words = sorted->request.first_rows * shape.words;
  sort_records(rows, shape);
  if (BUFFER_COUNT(int64_t, rows) < wanted_words) return;
  rows->size = wanted_words * sizeof(int64_t);
  memcpy(sorted->last, BUFFER_ITEMS(int64_t, rows) + wanted_words - shape.words,
         shape.key_words * sizeof(int64_t));
  sorted->has_last = true;
}

static bool add_candidates(SortedEvents *sorted, EventScan *scan) {
  Error *error = &sorted->session->error;
  size_t size = record_shape(&sorted->request).words * sizeof(int64_t);
  int64_t record[MAX_RECORD_WORDS];
  for (; find_next_key(sorted, scan, record); scan->row++) {
    if (sorted->has_last && compare_with_last(sorted, record) > 0) continue;
    if (!copy_event(sorted, scan, record)) return false;
    if (!buffer_append(&sorted->first_records, record, size)) return FAIL_MEMORY(error);
    if (sorted->first_records.size == 2 * sorted->request.first_rows * size)
      trim_first_rows(sorted);
  }
  return !error_occurred(error) && progress_update(&sorted->session->progress, 0, error);
}

// Fills `keys` with a lower bound of the keys in each block that the request may read, sorted.
static bool sort_block_keys(const SortRequest *request, const BlockIndex *index, Buffer *keys,
                            Error *error) {
  size_t terms = request->order->count;
  Bounds owner = request->range.owner;
  BlockRange rest =
      owner.low == owner.high ? block_index_owner(index, owner.low) : block_index_all(index);
  for (; rest.at < rest.end; rest.at++) {
    int64_t key[MAX_SORT_KEY_WORDS];
    for (size_t i = 0; i < terms; i++) {
      key[i] = order_term_lowest_rank(&request->order->terms[i], rest.at);
    }
    key[terms] = block_position(index, rest.at);
    if (!buffer_append(keys, key, (terms + 1) * sizeof *key)) return FAIL_MEMORY(error);
  }
  sort_records(keys, (RecordShape){terms + 1, terms + 1});
  return true;
}

// Reads the most promising blocks first, and so often little more than those that hold these rows.
static bool find_first_rows(SortedEvents *sorted) {
  const SortRequest *request = &sorted->request;
  Trace *trace = sorted->session->trace;
  Error *error = &sorted->session->error;
  const BlockIndex *index = &trace->indexes[request->kind];
  size_t terms = request->order->count;
  EventScan scan = {0};
  Buffer keys = {0};
  bool ok = sort_block_keys(request, index, &keys, error);
  for (size_t at = 0; ok && at < BUFFER_COUNT(int64_t, &keys); at += terms + 1) {
    const int64_t *lowest = BUFFER_ITEMS(int64_t, &keys) + at;
    if (sorted->has_last && compare_with_last(sorted, lowest) > 0) break;
    const BlockInfo *info = block_at_position(index, lowest[terms]);
    EventFilter range = request->range;
    range.id = (Bounds){max_int64(range.id.low, info->first_id),
                        min_int64(range.id.high, info->first_id + (int64_t)info->count - 1)};
    ok = event_scan_start(&scan, trace, request->kind, range, error) &&
         (!scan.block || add_candidates(sorted, &scan));
  }
  trim_first_rows(sorted);
  event_scan_stop(&scan);
  buffer_free(&keys);
  return ok;
}

static bool add_others(SortedEvents *sorted, EventScan *scan) {
  Error *error = &sorted->session->error;
  int64_t record[MAX_RECORD_WORDS];
  for (; find_next_key(sorted, scan, record); scan->row++) {
    if (sorted->has_last && compare_with_last(sorted, record) <= 0) continue;
    if (!copy_event(sorted, scan, record) || !sorter_add(sorted->others, record, error)) {
      return false;
    }
  }
  return !error_occurred(error) && progress_update(&sorted->session->progress, 0, error);
}

// The sorter is stable and a scan is in order of position, so it need only compare the ranks.
static bool sort_others(SortedEvents *sorted) {
  const SortRequest *request = &sorted->request;
  SqlSession *session = sorted->session;
  Error *error = &session->error;
  sorted->others = sorter_create(&session->space, record_shape(request).words * sizeof(int64_t),
                                 request->order->count, error);
  EventScan scan = {0};
  bool ok = sorted->others &&
            event_scan_start(&scan, session->trace, request->kind, request->range, error);
  while (ok && scan.block) ok = add_others(sorted, &scan) && event_scan_next_block(&scan, error);
  event_scan_stop(&scan);
  return ok;
}

bool sorted_events_start(SortedEvents *sorted, const SortRequest *request, SqlSession *session) {
  assert(record_shape(request).words <= MAX_RECORD_WORDS);
  sorted_events_stop(sorted);
  *sorted = (SortedEvents){.session = session, .request = *request};
  return event_order_prepare(request->order, request->range, request->filter, session) &&
         (request->first_rows ? find_first_rows(sorted) : sort_others(sorted));
}

const int64_t *sorted_events_next(SortedEvents *sorted) {
  const int64_t *record = NULL;
  if (sorted->read_size < sorted->first_records.size) {
    record = BUFFER_ITEMS(int64_t, &sorted->first_records) + sorted->read_size / sizeof *record;
    sorted->read_size += record_shape(&sorted->request).words * sizeof *record;
  } else if (sorted->others || (sorted->has_last && sort_others(sorted))) {
    record = sorter_next(sorted->others, &sorted->session->error);
  }
  return record ? record + sorted->request.order->count : NULL;
}

void sorted_events_stop(SortedEvents *sorted) {
  sorter_destroy(sorted->others);
  buffer_free(&sorted->first_records);
  *sorted = (SortedEvents){0};
}
