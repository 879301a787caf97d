// Makes the summaries of layout.h, which let a zoomed-out view skip a block's rows.
#ifndef TRACED_STORE_SUMMARY_H
#define TRACED_STORE_SUMMARY_H

#include "base/buffer.h"
#include "store/layout.h"

// Replaces the contents of `summary`; the caller checks it for failure. Slices need SLICE_DEPTH.
// Kinds without a summary leave it empty.
void summarize_block(EventKind kind, const int64_t (*columns)[BLOCK_ROWS], size_t count,
                     Buffer *summary);

#endif
