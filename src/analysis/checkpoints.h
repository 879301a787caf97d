// Chooses the stored totals from which a time range of each track is added up. A checkpoint has the
// totals by stack of a track's first slices, so the difference of two gives those of all the slices
// between them. A track's start counts as a checkpoint, and so does its end, whose totals are in
// slice_totals. The caller owns the buffer.
#ifndef TRACED_ANALYSIS_CHECKPOINTS_H
#define TRACED_ANALYSIS_CHECKPOINTS_H

#include "analysis/scope.h"

typedef struct {
  int64_t slice_count;  // of the track before it; always whole blocks
  bool is_track_end;
  size_t first_row;  // in _checkpoint_totals, unless `is_track_end`
  size_t row_count;  // only an estimate if `is_track_end`
} Checkpoint;

// Both are zeroed if reading the range's own blocks is less work.
typedef struct {
  Checkpoint from;
  Checkpoint to;
} CheckpointPair;

// Fills `pairs` with a CheckpointPair for each of the scope's tracks, by id.
bool choose_checkpoints(const Scope *scope, bool of_overflow, Buffer *pairs, Error *error);

#endif
