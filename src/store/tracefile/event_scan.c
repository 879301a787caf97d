#include "store/tracefile/event_scan.h"

#include "base/numbers.h"

bool event_scan_start(EventScan *scan, Trace *trace, EventKind kind, EventFilter filter,
                      Error *error) {
  event_scan_stop(scan);
  const BlockIndex *index = &trace->indexes[kind];
  bool names_owner = filter.owner.low == filter.owner.high;
  *scan = (EventScan){
      .trace = trace,
      .kind = kind,
      .filter = filter,
      .rest = names_owner ? block_index_owner(index, filter.owner.low) : block_index_all(index),
      .one_owner = names_owner || block_index_owner_count(index) == 1};
  if (filter.id.low > filter.id.high || filter.key.low > filter.key.high) return true;
  scan->rest = blocks_from_id(scan->rest, filter.id.low);
  if (scan->one_owner) scan->rest = blocks_from_key(scan->rest, filter.key.low);
  return event_scan_next_block(scan, error);
}

bool event_scan_find(EventScan *scan, Trace *trace, EventKind kind, int64_t id, Error *error) {
  return event_scan_start(scan, trace, kind, (EventFilter){{id, id}, UNBOUNDED, UNBOUNDED}, error);
}

static bool select_rows(EventScan *scan, Error *error) {
  const BlockInfo *info = scan->block->info;
  Bounds id = scan->filter.id;
  Bounds key = scan->filter.key;
  scan->row = id.low > info->first_id ? (size_t)(id.low - info->first_id) : 0;
  scan->end_row = min_size(info->count, (size_t)(id.high - info->first_id) + 1);
  if (key.low <= info->first_key && key.high >= info->last_key) return true;
  const int64_t *keys = block_column(scan->block, KEY_COLUMN, error);
  if (!keys) return false;
  scan->row = max_size(scan->row, first_row_from_key(keys, info->count, key.low));
  if (key.high < info->last_key) {
    scan->end_row = min_size(scan->end_row, first_row_from_key(keys, info->count, key.high + 1));
  }
  return true;
}

bool event_scan_next_block(EventScan *scan, Error *error) {
  const EventFilter *filter = &scan->filter;
  for (event_scan_stop(scan); scan->rest.at < scan->rest.end; event_scan_stop(scan)) {
    const BlockInfo *info = scan->rest.at++;
    bool starts_after = info->first_key > filter->key.high;
    if (info->first_id > filter->id.high || (starts_after && scan->one_owner)) break;
    if (starts_after || info->last_key < filter->key.low || info->owner < filter->owner.low ||
        info->owner > filter->owner.high) {
      continue;
    }
    scan->block = block_acquire(scan->trace->blocks, scan->kind, info, error);
    if (!scan->block || !select_rows(scan, error)) return false;
    if (scan->row < scan->end_row) break;
  }
  return true;
}

void event_scan_stop(EventScan *scan) {
  block_release(scan->block);
  scan->block = NULL;
}
