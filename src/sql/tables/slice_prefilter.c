#include "sql/tables/slice_prefilter.h"

size_t prefilter_search(SlicePrefilter prefilter, const EventScan *scan, size_t row, Error *error) {
  size_t end = scan->end_row;
  if (scan->block->info->longest_dur < prefilter.min_dur) return end;
  const int64_t *stacks =
      prefilter.name.data ? block_column(scan->block, SLICE_STACK, error) : NULL;
  const int64_t *durs = prefilter.min_dur ? block_column(scan->block, SLICE_DUR, error) : NULL;
  if (error_occurred(error)) return end;
  const StackTable *table = &scan->trace->stacks;
  while (row < end && ((durs && durs[row] < prefilter.min_dur) ||
                       (stacks && !text_equal(stack_name(table, stacks[row]), prefilter.name)))) {
    row++;
  }
  return row;
}
