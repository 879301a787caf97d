// What an event has besides its place in time: args, and the thread's own clock. Few queries want
// these, so they are stored apart, as they stand, in compressed chunks of records.
#ifndef TRACED_STORE_TRACEFILE_DETAILS_H
#define TRACED_STORE_TRACEFILE_DETAILS_H

#include "base/buffer.h"

typedef uint32_t DetailsId;  // 0 for none

typedef struct {
  Text json;          // strict JSON, or empty
  int64_t thread_ts;  // both NO_TIME if unrecorded
  int64_t thread_dur;
} Details;

enum { DETAILS_CHUNK_SIZE = 256 << 10, MAX_DETAILS_CHUNK_SIZE = 512 << 20 };

// Appends one record to a chunk.
void details_encode(const Details *details, Buffer *chunk);

// Takes the first record off `chunk`, and points into it. False if it is damaged.
bool details_decode(Text *chunk, Details *details);

#endif
