// The keys of one trace's frames, functions and stacks: hashes of their contents, and so the same
// in every trace and on every server. Addresses are no part of them. 0 is no key.
//
// A TraceKeys starts zeroed, and its owner calls trace_keys_free.
#ifndef TRACED_FLEET_TRACE_KEYS_H
#define TRACED_FLEET_TRACE_KEYS_H

#include "fleet/uploader.h"

typedef struct {
  // uint64_t, by id.
  Buffer frames;
  Buffer functions;
  Buffer stacks;
  bool may_have_steps;  // a frame is named like a step of PyTorch's profiler
} TraceKeys;

// Also gives the uploader the rows of `frames` and `stacks` that it has not sent yet.
bool trace_keys_find(TraceKeys *keys, Trace *trace, Uploader *uploader, Error *error);

// `keys` is one of the three arrays. An id that it lacks is damage.
uint64_t key_of_id(const Buffer *keys, int64_t id, Error *error);

void trace_keys_free(TraceKeys *keys);

#endif
