// An in-memory index of the blocks of one kind of event, which finds the blocks for an id, an owner
// or a time. A zeroed BlockIndex is empty, and its owner calls block_index_free.
#ifndef TRACED_STORE_TRACEFILE_BLOCK_INDEX_H
#define TRACED_STORE_TRACEFILE_BLOCK_INDEX_H

#include "base/buffer.h"
#include "store/db/db.h"
#include "store/tracefile/layout.h"

// A row of the table _blocks, which schema.h explains.
typedef struct {
  int64_t id;
  int64_t owner;
  int64_t first_id;
  size_t count;
  int64_t first_key;
  int64_t last_key;
  int64_t latest_end;
  int64_t longest_dur;
} BlockInfo;

// The blocks from `at` up to, but not including, `end`.
typedef struct {
  const BlockInfo *at;
  const BlockInfo *end;
} BlockRange;

typedef struct {
  Buffer blocks;  // BlockInfo, in the order of their events' ids
  Buffer owners;  // BlockRange, one for each owner, ascending by owner
  int64_t event_count;
} BlockIndex;

bool block_index_load(sqlite3 *db, BlockIndex indexes[static EVENT_KIND_COUNT], Error *error);

BlockRange block_index_all(const BlockIndex *index);

// Empty if the owner has no events.
BlockRange block_index_owner(const BlockIndex *index, int64_t owner);

size_t block_index_owner_count(const BlockIndex *index);

// Whether all slices together last less than 2^62, so that no sum of durations can overflow.
bool block_index_sums_fit(const BlockIndex *index);

// Drops the blocks that hold only ids below `id`.
BlockRange blocks_from_id(BlockRange range, int64_t id);

// Drops the blocks that hold only keys below `key`. The range must be of one owner.
BlockRange blocks_from_key(BlockRange range, int64_t key);

// Returns the index of the first of `count` ascending keys that is at least `key`, or `count`.
size_t first_row_from_key(const int64_t *keys, size_t count, int64_t key);

void block_index_free(BlockIndex *index);

#endif
