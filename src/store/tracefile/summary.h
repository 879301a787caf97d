// Computes the summaries for zoomed-out views (see layout.h) from blocks, in the order in which
// they are written. A zeroed Summarizer is ready, and its owner calls summarizer_free.
#ifndef TRACED_STORE_TRACEFILE_SUMMARY_H
#define TRACED_STORE_TRACEFILE_SUMMARY_H

#include "base/buffer.h"
#include "store/tracefile/layout.h"

// The input collected so far for the next summary of one level.
typedef struct {
  Buffer runs;
  int64_t first_ts;
  int64_t first_id;
  bool is_too_large;
} SummaryLevel;

typedef struct {
  uint32_t track;
  size_t block_count;  // blocks of `track` so far
  SummaryLevel levels[SUMMARY_LEVELS];
  Buffer open;  // scratch memory for joining runs

  // The result: the summaries to store with the last block, by level. Empty where there is none.
  Buffer summaries[SUMMARY_LEVELS];
} Summarizer;

// One cache line longer than needed. Otherwise the columns of a row would all map to the same cache
// set.
typedef int64_t BlockColumn[BLOCK_ROWS + 8];

typedef struct {
  EventKind kind;
  uint32_t owner;
  int64_t first_id;
  size_t count;
  const BlockColumn *columns;  // for slices, with SLICE_DEPTH
} BlockRows;

bool summarize_block(Summarizer *summarizer, BlockRows block, Error *error);

void summarizer_free(Summarizer *summarizer);

#endif
