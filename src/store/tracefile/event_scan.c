#include "store/tracefile/event_scan.h"

#include "base/numbers.h"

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

static bool enter_block(EventScan *scan, const BlockInfo *info, bool is_seek, Error *error) {
  BlockReader *reader = scan->trace->blocks;
  uint64_t misses = block_reader_misses(reader);
  scan->block = (is_seek ? block_seek : block_acquire)(reader, scan->kind, info, error);
  if (block_reader_misses(reader) != misses) scan->cost += info->count;
  return scan->block != NULL;
}

static bool find_block(EventScan *scan, bool is_seek, Error *error) {
  const EventFilter *filter = &scan->filter;
  for (event_scan_stop(scan); scan->rest.at < scan->rest.end; event_scan_stop(scan)) {
    const BlockInfo *info = scan->rest.at++;
    scan->cost++;
    bool starts_after = info->first_key > filter->key.high;
    if (info->first_id > filter->id.high || (starts_after && scan->one_owner)) break;
    if (starts_after || info->last_key < filter->key.low || info->owner < filter->owner.low ||
        info->owner > filter->owner.high) {
      continue;
    }
    // A scan that jumps to a key within a block is seeking too, as it does once for each owner.
    is_seek |= info->first_key < filter->key.low;
    if (!enter_block(scan, info, is_seek, error) || !select_rows(scan, error)) return false;
    if (scan->row >= scan->end_row) continue;
    scan->cost += scan->end_row - scan->row;
    break;
  }
  return true;
}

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
  if (filter.id.low > filter.id.high || filter.owner.low > filter.owner.high ||
      filter.key.low > filter.key.high) {
    return true;
  }
  scan->rest = blocks_from_id(scan->rest, filter.id.low);
  if (scan->one_owner) scan->rest = blocks_from_key(scan->rest, filter.key.low);
  return find_block(scan, true, error);
}

// Most blocks are full, so counting full blocks from both ends leaves few to search.
static const BlockInfo *block_with_id(const BlockIndex *index, int64_t id) {
  BlockRange range = block_index_all(index);
  range.at += (id - 1) / BLOCK_ROWS;
  range.end -= (index->event_count - id) / BLOCK_ROWS;
  return blocks_from_id(range, id).at;
}

bool event_scan_find(EventScan *scan, Trace *trace, EventKind kind, int64_t id, Error *error) {
  const BlockInfo *info = scan->block ? scan->block->info : NULL;
  scan->rest = (BlockRange){0};
  scan->cost = 1;
  if (!info || scan->trace != trace || scan->kind != kind ||
      (uint64_t)id - (uint64_t)info->first_id >= info->count) {
    event_scan_stop(scan);
    scan->trace = trace;
    scan->kind = kind;
    if (id < 1 || id > trace->indexes[kind].event_count) return true;
    info = block_with_id(&trace->indexes[kind], id);
    if (!enter_block(scan, info, true, error)) return false;
  }
  scan->row = (size_t)(id - info->first_id);
  scan->end_row = scan->row + 1;
  return true;
}

bool event_scan_next_block(EventScan *scan, Error *error) { return find_block(scan, false, error); }

void event_scan_stop(EventScan *scan) {
  block_release(scan->block);
  scan->block = NULL;
}
