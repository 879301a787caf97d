// Finds where the samples of a wall-mode recording start. stackprof stamps a sample with the end of
// the time that it stands for, but a stored sample lasts from its timestamp onwards.
// A WallClock borrows the profile. Its owner calls wall_clock_free.
#ifndef TRACED_FORMATS_STACKPROF_WALL_CLOCK_H
#define TRACED_FORMATS_STACKPROF_WALL_CLOCK_H

#include "formats/stackprof/profile.h"

// The samples of one garbage collection share a timestamp. They are called a batch here, and any
// other sample is a batch of one.
typedef struct {
  SpoolCursor timestamps;  // these two read a batch ahead of the caller
  SpoolCursor deltas;
  int64_t interval;
  int64_t next_timestamp;    // of the next batch, or NO_TIME
  int64_t latest_timestamp;  // of the batches so far, or NO_TIME
  size_t left_in_batch;
  int64_t now;  // where the batch's next sample starts, or NO_TIME
  bool has_timestamps;
  bool is_overlapped;  // an earlier batch has covered the same time
} WallClock;

// `interval` is the duration of a sample that has no delta.
WallClock wall_clock_open(const StackprofProfile *profile, int64_t interval);

// Returns the start of the next sample, which lasts `dur`, or NO_TIME.
int64_t wall_clock_next(WallClock *clock, int64_t dur);

void wall_clock_free(WallClock *clock);

#endif
