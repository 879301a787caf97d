// An event's details: its args and its thread-clock times. Few queries need these, so they are
// stored apart from the blocks. This encodes them as rows, which is how they wait to be split into
// columns, and how format 1 stores them. Nothing here owns memory.
#ifndef TRACED_STORE_TRACEFILE_DETAILS_H
#define TRACED_STORE_TRACEFILE_DETAILS_H

#include "base/buffer.h"

typedef uint32_t DetailsId;  // 0 for none

typedef struct {
  Text json;          // strict JSON, or empty
  int64_t thread_ts;  // both NO_TIME if unrecorded
  int64_t thread_dur;
} Details;

// Appends one record to a chunk.
void details_encode(const Details *details, Buffer *chunk);

// Decodes the first record and removes it from `chunk`. `details` points into the chunk. Returns
// false if the record is damaged.
bool details_decode(Text *chunk, Details *details);

#endif
