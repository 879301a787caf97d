#include "sql/tables/sorted_slices.h"

// The words of a record. The other columns follow.
enum { RANK, ID, TRACK_AND_STACK, FIRST_COLUMN, STACK_BITS = 32 };

// Adds to the sorter the current block's slices whose keys are after `first`, up to sorted->last.
static bool sort_block(SortedSlices *sorted, const EventScan *scan, SortKey first,
                       const uint32_t *name_ranks, Error *error) {
  const BlockInfo *info = scan->block->info;
  if (!name_ranks && sort_key_is_after(first_sort_key_by_dur(info), sorted->last)) return true;
  SlicePrefilter prefilter = sorted->request.prefilter;
  size_t row = prefilter_next(prefilter, scan, scan->row, error);
  if (row == scan->end_row) return !error_occurred(error);
  const int64_t *columns[MAX_RECORD_WORDS] = {0};
  size_t words = FIRST_COLUMN;
  for (uint32_t rest = sorted->columns; rest; rest &= rest - 1) {
    if (!(columns[words++] = block_column(scan->block, __builtin_ctz(rest), error))) return false;
  }
  const int64_t *stacks = block_column(scan->block, SLICE_STACK, error);
  Durations durations;
  if (!stacks ||
      (!name_ranks && !read_durations(scan->block, sorted->request.order, &durations, error))) {
    return false;
  }
  int64_t record[MAX_RECORD_WORDS];
  for (; row < scan->end_row; row = prefilter_next(prefilter, scan, row + 1, error)) {
    SortKey key = name_ranks ? (SortKey){name_ranks[stacks[row]], info->first_id + (int64_t)row}
                             : sort_key_by_dur(&durations, row);
    if (!sort_key_is_after(key, first) || sort_key_is_after(key, sorted->last)) continue;
    record[RANK] = key.rank;
    record[ID] = key.id;
    record[TRACK_AND_STACK] = (int64_t)((uint64_t)info->owner << STACK_BITS) | stacks[row];
    for (size_t i = FIRST_COLUMN; i < words; i++) record[i] = columns[i][row];
    if (!sorter_add(sorted->sorter, record, error)) return false;
  }
  return true;
}

static bool sort_key_range(SortedSlices *sorted, EventScan *scan, SortKey first, SortKey last) {
  SqlSession *session = sorted->session;
  Error *error = &session->error;
  sorted_slices_stop(sorted, scan);
  sorted->last = last;
  size_t words = FIRST_COLUMN + (size_t)__builtin_popcount(sorted->columns);
  Buffer ranks = {0};
  bool ok = (sorted->request.order != ORDER_BY_NAME ||
             rank_stacks_by_name(session->trace, &ranks, error)) &&
            (sorted->sorter = sorter_create(&session->space, words * sizeof(int64_t), 1, error)) &&
            event_scan_start(scan, session->trace, EVENTS_SLICES, sorted->request.filter, error);
  while (ok && scan->block) {
    ok = sort_block(sorted, scan, first, BUFFER_ITEMS(uint32_t, &ranks), error) &&
         progress_update(&session->progress, 0, error) && event_scan_next_block(scan, error);
  }
  buffer_free(&ranks);
  event_scan_stop(scan);
  scan->row = 0;
  return ok;
}

bool sorted_slices_start(SortedSlices *sorted, EventScan *scan, const SliceRequest *request,
                         uint32_t columns, size_t expected, SqlSession *session) {
  *sorted = (SortedSlices){.session = session,
                           .request = *request,
                           .columns = columns & ~(1U << SLICE_STACK),
                           .info.count = 1};
  sorted->block = (Block){.info = &sorted->info, .decoded[SLICE_STACK] = &sorted->stack};
  SortKey last = request->order == ORDER_BY_NAME
                     ? LAST_SORT_KEY
                     : sort_key_of_nth_longest(session, request, expected);
  return !error_occurred(&session->error) && sort_key_range(sorted, scan, FIRST_SORT_KEY, last) &&
         sorted_slices_next(sorted, scan);
}

bool sorted_slices_next(SortedSlices *sorted, EventScan *scan) {
  Error *error = &sorted->session->error;
  const int64_t *record = sorter_next(sorted->sorter, error);
  if (!record && !error_occurred(error) && sort_key_is_after(LAST_SORT_KEY, sorted->last) &&
      sort_key_range(sorted, scan, sorted->last, LAST_SORT_KEY)) {
    record = sorter_next(sorted->sorter, error);
  }
  scan->block = record ? &sorted->block : NULL;
  if (!record) return !error_occurred(error);
  sorted->info.first_id = record[ID];
  sorted->info.owner = (int64_t)((uint64_t)record[TRACK_AND_STACK] >> STACK_BITS);
  sorted->stack = (uint32_t)record[TRACK_AND_STACK];
  record += FIRST_COLUMN;
  for (uint32_t rest = sorted->columns; rest; rest &= rest - 1) {
    sorted->block.decoded[__builtin_ctz(rest)] = record++;
  }
  return true;
}

void sorted_slices_stop(SortedSlices *sorted, EventScan *scan) {
  if (!sorted->sorter) return;
  sorter_destroy(sorted->sorter);
  sorted->sorter = NULL;
  scan->block = NULL;
}
