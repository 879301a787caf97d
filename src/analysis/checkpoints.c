#include "analysis/checkpoints.h"

#include <stdlib.h>

#include "analysis/costs.h"

// Where the selected time range starts and ends in a track, in slices and to the nearest block.
typedef struct {
  BlockRange blocks;  // all of the track's; empty if it is not included
  int64_t start;
  int64_t end;
} TrackRange;

// `block` may be the end of `blocks`, which must not be empty.
static int64_t slices_before(BlockRange blocks, const BlockInfo *block) {
  if (block == blocks.at) return 0;
  return block[-1].first_id - blocks.at->first_id + (int64_t)block[-1].count;
}

static TrackRange find_range(const Scope *scope, bool of_overflow, size_t track) {
  if (!includes_call_stack(scope, (int64_t)track, of_overflow)) return (TrackRange){0};
  BlockRange blocks = block_index_owner(&scope->trace->indexes[EVENTS_SLICES], (int64_t)track);
  return (TrackRange){blocks,
                      slices_before(blocks, blocks_from_key(blocks, scope->selection->start).at),
                      slices_before(blocks, blocks_from_key(blocks, scope->selection->end).at)};
}

// How many rows and slices must be read to get from a checkpoint to the totals at `position`.
static int64_t work_from(Checkpoint checkpoint, int64_t position) {
  return (int64_t)checkpoint.row_count + llabs(checkpoint.slice_count - position);
}

static void consider(Checkpoint checkpoint, TrackRange range, CheckpointPair *best) {
  if (work_from(checkpoint, range.start) < work_from(best->from, range.start))
    best->from = checkpoint;
  if (work_from(checkpoint, range.end) < work_from(best->to, range.end)) best->to = checkpoint;
}

static bool is_between_blocks(BlockRange blocks, int64_t slice_count) {
  if (slice_count <= 0 || slice_count >= slices_before(blocks, blocks.end)) return false;
  return slices_before(blocks, blocks_from_id(blocks, blocks.at->first_id + slice_count).at) ==
         slice_count;
}

static bool consider_stored(const Scope *scope, bool of_overflow, CheckpointPair *pairs,
                            Error *error) {
  PackedReader *packed = scope->trace->packed;
  PackedPage page = packed_page(packed, TABLE__checkpoints);
  size_t first_row = 0;
  bool ok = true;
  while (ok && packed_page_next(&page)) {
    const int64_t *tracks = packed_integers(&page, COLUMN_OF(_checkpoints, track_id), error);
    const int64_t *slices = packed_integers(&page, COLUMN_OF(_checkpoints, slice_count), error);
    const int64_t *rows = packed_integers(&page, COLUMN_OF(_checkpoints, row_count), error);
    ok = tracks && slices && rows;
    for (size_t i = 0; ok && i < page.count; i++) {
      Checkpoint checkpoint = {slices[i], false, first_row, (size_t)rows[i]};
      ok = checkpoint.row_count <= packed_row_count(packed, TABLE__checkpoint_totals) - first_row ||
           FAIL_DAMAGED(error, "a checkpoint lacks its totals");
      first_row += checkpoint.row_count;
      TrackRange range = find_range(scope, of_overflow, (size_t)tracks[i]);
      if (ok && is_between_blocks(range.blocks, slices[i]))
        consider(checkpoint, range, &pairs[tracks[i]]);
    }
  }
  packed_page_free(&page);
  return ok;
}

// Assumes that the rows of slice_totals are spread over the tracks as the slices are.
static Checkpoint track_end(const Trace *trace, BlockRange blocks) {
  int64_t slices = slices_before(blocks, blocks.end);
  double share = (double)slices / (double)trace->indexes[EVENTS_SLICES].event_count;
  double rows = share * (double)packed_row_count(trace->packed, TABLE_slice_totals);
  return (Checkpoint){slices, true, .row_count = (size_t)rows};
}

static bool saves_work(const CheckpointPair *pair, TrackRange range) {
  return pair->from.slice_count < pair->to.slice_count &&
         work_from(pair->from, range.start) + work_from(pair->to, range.end) <
             range.end - range.start;
}

bool choose_checkpoints(const Scope *scope, bool of_overflow, Buffer *pairs, Error *error) {
  size_t count = BUFFER_COUNT(ScopeEntry, &scope->tracks);
  if (!buffer_zero_extend(pairs, count * sizeof(CheckpointPair))) return FAIL_MEMORY(error);
  if (!consider_stored(scope, of_overflow, BUFFER_ITEMS(CheckpointPair, pairs), error))
    return false;
  for (size_t track = 0; track < count; track++) {
    CheckpointPair *pair = BUFFER_ITEMS(CheckpointPair, pairs) + track;
    TrackRange range = find_range(scope, of_overflow, track);
    if (range.start < range.end) consider(track_end(scope->trace, range.blocks), range, pair);
    if (!saves_work(pair, range)) *pair = (CheckpointPair){0};
  }
  return true;
}
