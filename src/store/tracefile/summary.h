// Makes the summaries of layout.h from the blocks that are written, in their order.
// A zeroed Summarizer is ready, and its owner calls summarizer_free.
#ifndef TRACED_STORE_TRACEFILE_SUMMARY_H
#define TRACED_STORE_TRACEFILE_SUMMARY_H

#include "base/buffer.h"
#include "store/tracefile/layout.h"

// The slices that the next summary of one level will be of.
typedef struct {
  Buffer runs;
  int64_t first_ts;
  int64_t first_id;
  bool is_too_large;
} SummaryLevel;

typedef struct {
  uint32_t track;
  size_t block_count;  // of that track
  SummaryLevel levels[SUMMARY_LEVELS];
  Buffer open;

  // What goes with the last block, by level; empty for none.
  Buffer summaries[SUMMARY_LEVELS];
} Summarizer;

// A line of the cache longer than it need be, or a row's values would all compete for one place
// there.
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
