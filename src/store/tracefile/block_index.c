#include "store/tracefile/block_index.h"

#include <stdlib.h>

#include "store/tracefile/column_codec.h"

static bool add_block(sqlite3_stmt *row, BlockIndex indexes[static EVENT_KIND_COUNT],
                      Error *error) {
  int64_t kind = sqlite3_column_int64(row, 0);
  BlockInfo block = {.id = sqlite3_column_int64(row, 1),
                     .owner = sqlite3_column_int64(row, 2),
                     .first_id = sqlite3_column_int64(row, 3),
                     .count = (size_t)sqlite3_column_int64(row, 4),
                     .first_key = sqlite3_column_int64(row, 5),
                     .last_key = sqlite3_column_int64(row, 6),
                     .latest_end = sqlite3_column_int64(row, 7),
                     .longest_dur = sqlite3_column_int64(row, 8)};
  if (kind < 0 || kind >= EVENT_KIND_COUNT || block.id < 1 || block.id > UINT32_MAX ||
      block.count < 1 || block.count > BLOCK_ROWS ||
      block.first_id != indexes[kind].event_count + 1) {
    return FAIL_DAMAGED(error, "its index of blocks is wrong");
  }
  indexes[kind].event_count += (int64_t)block.count;
  return BUFFER_PUSH(&indexes[kind].blocks, block) || FAIL_MEMORY(error);
}

static int compare_owners(const void *a, const void *b) {
  int64_t left = ((const BlockRange *)a)->at->owner;
  int64_t right = ((const BlockRange *)b)->at->owner;
  return (left > right) - (left < right);
}

static bool find_owners(BlockIndex *index, Error *error) {
  for (BlockRange rest = block_index_all(index); rest.at < rest.end;) {
    BlockRange owned = {rest.at, rest.at};
    while (owned.end < rest.end && owned.end->owner == owned.at->owner) owned.end++;
    if (!BUFFER_PUSH(&index->owners, owned)) return FAIL_MEMORY(error);
    rest.at = owned.end;
  }
  if (index->owners.size) {
    qsort(index->owners.data, block_index_owner_count(index), sizeof(BlockRange), compare_owners);
  }
  return true;
}

bool block_index_load(sqlite3 *db, BlockIndex indexes[static EVENT_KIND_COUNT], Error *error) {
  sqlite3_stmt *rows = db_prepare(db,
                                  "SELECT kind, id, owner_id, first_id, count, first_key, last_key,"
                                  " latest_end, longest_dur FROM _blocks ORDER BY id",
                                  NO_VALUES, error);
  while (db_step(rows, error) && add_block(rows, indexes, error)) continue;
  sqlite3_finalize(rows);
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) find_owners(&indexes[kind], error);
  return !error_occurred(error);
}

BlockRange block_index_all(const BlockIndex *index) {
  if (!index->blocks.size) return (BlockRange){0};
  return (BlockRange){BUFFER_ITEMS(BlockInfo, &index->blocks),
                      BUFFER_LAST(BlockInfo, &index->blocks) + 1};
}

size_t block_index_owner_count(const BlockIndex *index) {
  return BUFFER_COUNT(BlockRange, &index->owners);
}

BlockRange block_index_owner(const BlockIndex *index, int64_t owner) {
  if (!index->owners.size) return (BlockRange){0};
  BlockRange wanted = {.at = &(BlockInfo){.owner = owner}};
  const BlockRange *found = bsearch(&wanted, index->owners.data, block_index_owner_count(index),
                                    sizeof wanted, compare_owners);
  return found ? *found : (BlockRange){0};
}

bool block_index_sums_fit(const BlockIndex *index) {
  double upper_bound = 0;
  for (BlockRange rest = block_index_all(index); rest.at < rest.end; rest.at++) {
    upper_bound += (double)rest.at->longest_dur * (double)rest.at->count;
  }
  return upper_bound < 0x1p62;
}

static BlockRange drop_blocks(BlockRange range, bool by_id, int64_t wanted) {
  for (const BlockInfo *high = range.end; range.at < high;) {
    const BlockInfo *middle = range.at + (high - range.at) / 2;
    if ((by_id ? middle->first_id + (int64_t)middle->count - 1 : middle->last_key) < wanted) {
      range.at = middle + 1;
    } else {
      high = middle;
    }
  }
  return range;
}

BlockRange blocks_from_id(BlockRange range, int64_t id) { return drop_blocks(range, true, id); }
BlockRange blocks_from_key(BlockRange range, int64_t key) { return drop_blocks(range, false, key); }

size_t first_row_from_key(const int64_t *keys, size_t count, int64_t key) {
  size_t low = 0;
  while (low < count) {
    size_t middle = low + (count - low) / 2;
    if (keys[middle] < key) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

void block_index_free(BlockIndex *index) {
  buffer_free(&index->blocks);
  buffer_free(&index->owners);
}
