#include "sql/tables/event_copy.h"

#include "store/tracefile/event_args.h"

bool event_record_fill(int64_t *record, const EventScan *event, uint32_t columns, Error *error) {
  *record++ = event_position(event);
  for (; columns; columns &= columns - 1) {
    int column = __builtin_ctz(columns);
    *record++ = column == SLICE_HAS_ARGS ? slice_has_args(event, error)
                                         : event_column(event, column, error);
  }
  return !error_occurred(error);
}

void event_copy_show(EventCopy *copy, const int64_t *record, uint32_t columns, EventScan *scan) {
  int64_t position = *record++;
  const BlockInfo *stored = block_at_position(&scan->trace->indexes[scan->kind], position);
  copy->info.owner = stored->owner;
  copy->info.first_id = stored->first_id + position % BLOCK_ROWS;
  copy->info.longest_dur = stored->longest_dur;
  copy->block.info = &copy->info;
  for (; columns; columns &= columns - 1) copy->block.decoded[__builtin_ctz(columns)] = record++;
  scan->block = &copy->block;
  scan->row = 0;
  scan->end_row = 1;
}
