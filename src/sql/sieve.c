#include "sql/sieve.h"

size_t sieve_search(Sieve sieve, const EventScan *scan, size_t row, Error *error) {
  size_t end = scan->end_row;
  if (scan->block->info->longest_dur < sieve.shortest) return end;
  const int64_t *stacks = sieve.name ? block_column(scan->block, SLICE_STACK, error) : NULL;
  const int64_t *durs = sieve.shortest ? block_column(scan->block, SLICE_DUR, error) : NULL;
  if (error_occurred(error)) return end;
  const StackTable *table = &scan->trace->stacks;
  while (row < end && ((durs && durs[row] < sieve.shortest) ||
                       (stacks && stack_entry(table, stacks[row])->name != sieve.name))) {
    row++;
  }
  return row;
}
