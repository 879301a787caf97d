#include "sql/slices_by_name.h"

#include <stdlib.h>

#include "base/numbers.h"

// The words of a record. The other columns follow.
enum { RANK, ID, TRACK_AND_STACK, FIRST_COLUMN, STACK_BITS = 32 };

// In this order, each would be read from another chunk than the last.
bool slices_by_name_can_carry(uint32_t columns) { return !(columns & 1U << SLICE_DETAILS); }

static int compare_names(const void *left, const void *right, void *strings) {
  return text_compare(interner_key(strings, *(const uint32_t *)left),
                      interner_key(strings, *(const uint32_t *)right));
}

// Fills `ranks` with a uint32_t for each stack. As in SQL, no name at all comes first.
static bool rank_stacks(StackTable *table, Buffer *ranks) {
  uint32_t count = interner_count(&table->strings);
  Buffer memory = {0};
  bool ok = buffer_zero_extend(&memory, (2 * (size_t)count + 1) * sizeof(uint32_t)) &&
            buffer_zero_extend(ranks, (stack_count(table) + 1) * sizeof(uint32_t));
  if (ok) {
    uint32_t *order = BUFFER_ITEMS(uint32_t, &memory);
    uint32_t *of_string = order + count;
    ASSUME(order && ranks->data);
    for (uint32_t i = 0; i < count; i++) order[i] = i + 1;
    qsort_r(order, count, sizeof *order, compare_names, &table->strings);
    for (uint32_t i = 0; i < count; i++) of_string[order[i]] = i + 1;
    for (size_t id = 1; id <= stack_count(table); id++) {
      BUFFER_ITEMS(uint32_t, ranks)[id] = of_string[stack_entry(table, (int64_t)id)->name];
    }
  }
  buffer_free(&memory);
  return ok;
}

static bool sort_block(SlicesByName *sorted, const EventScan *scan, const Buffer *ranks,
                       Error *error) {
  const BlockInfo *info = scan->block->info;
  const int64_t *columns[MOST_RECORD_WORDS] = {0};
  size_t words = FIRST_COLUMN;
  for (uint32_t rest = sorted->columns; rest; rest &= rest - 1) {
    if (!(columns[words++] = block_column(scan->block, __builtin_ctz(rest), error))) return false;
  }
  const int64_t *stacks = block_column(scan->block, SLICE_STACK, error);
  if (!stacks) return false;
  int64_t record[MOST_RECORD_WORDS];
  for (size_t row = scan->row; row < scan->end_row; row++) {
    record[RANK] = BUFFER_ITEMS(uint32_t, ranks)[stacks[row]];
    record[ID] = info->first_id + (int64_t)row;
    record[TRACK_AND_STACK] = (int64_t)((uint64_t)info->owner << STACK_BITS) | stacks[row];
    for (size_t i = FIRST_COLUMN; i < words; i++) record[i] = columns[i][row];
    if (!sorter_add(sorted->sorter, record, error)) return false;
  }
  return true;
}

bool slices_by_name_start(SlicesByName *sorted, EventScan *scan, uint32_t columns,
                          SqlSession *session) {
  Error *error = &session->fault;
  Trace *trace = session->trace;
  *sorted = (SlicesByName){.columns = columns & ~(1U << SLICE_STACK), .info.count = 1};
  sorted->block = (Block){.info = &sorted->info, .decoded[SLICE_STACK] = &sorted->stack};
  size_t words = FIRST_COLUMN + (size_t)__builtin_popcount(sorted->columns);
  Buffer ranks = {0};
  bool ok = stack_table_load(&trace->stacks, trace->db, error) &&
            (rank_stacks(&trace->stacks, &ranks) || FAIL_MEMORY(error)) &&
            (sorted->sorter = sorter_create(&session->space, words * sizeof(int64_t), 1, error));
  while (ok && scan->block) {
    ok = sort_block(sorted, scan, &ranks, error) && progress_update(&session->progress, 0, error) &&
         event_scan_next_block(scan, error);
  }
  buffer_free(&ranks);
  event_scan_stop(scan);
  scan->row = 0;
  return ok && slices_by_name_next(sorted, scan, error);
}

bool slices_by_name_next(SlicesByName *sorted, EventScan *scan, Error *error) {
  const int64_t *record = sorter_next(sorted->sorter, error);
  scan->block = record ? &sorted->block : NULL;
  if (!record) return !error_occurred(error);
  sorted->info.first_id = record[ID];
  sorted->info.owner = (int64_t)((uint64_t)record[TRACK_AND_STACK] >> STACK_BITS);
  sorted->stack = (uint32_t)record[TRACK_AND_STACK];
  record += FIRST_COLUMN;
  for (uint32_t rest = sorted->columns; rest; rest &= rest - 1)
    sorted->block.decoded[__builtin_ctz(rest)] = record++;
  return true;
}

void slices_by_name_stop(SlicesByName *sorted, EventScan *scan) {
  if (!sorted->sorter) return;
  sorter_destroy(sorted->sorter);
  sorted->sorter = NULL;
  scan->block = NULL;
}
