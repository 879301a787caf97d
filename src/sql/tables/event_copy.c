#include "sql/tables/event_copy.h"

#include "store/tracefile/event_args.h"

static const BlockInfo *first_block(const EventScan *scan) {
  return BUFFER_ITEMS(BlockInfo, &scan->trace->indexes[scan->kind].blocks);
}

bool event_record_fill(int64_t *record, const EventScan *event, uint32_t columns, Error *error) {
  *record++ = (event->block->info - first_block(event)) * BLOCK_ROWS + (int64_t)event->row;
  for (; columns; columns &= columns - 1) {
    int column = __builtin_ctz(columns);
    *record++ = column == SLICE_HAS_ARGS ? slice_has_args(event, error)
                                         : event_column(event, column, error);
  }
  return !error_occurred(error);
}

void event_copy_show(EventCopy *copy, const int64_t *record, uint32_t columns, EventScan *scan) {
  size_t position = (size_t)*record++;
  const BlockInfo *stored = first_block(scan) + position / BLOCK_ROWS;
  copy->info.owner = stored->owner;
  copy->info.first_id = stored->first_id + (int64_t)(position % BLOCK_ROWS);
  copy->info.longest_dur = stored->longest_dur;
  copy->block.info = &copy->info;
  for (; columns; columns &= columns - 1) copy->block.decoded[__builtin_ctz(columns)] = record++;
  scan->block = &copy->block;
  scan->row = 0;
  scan->end_row = 1;
}
