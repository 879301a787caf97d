// Turns a chunk's stack traces into stacks. JfrStacks starts zeroed except for `decoder`, which it
// borrows, and its owner calls jfr_stacks_free.
#ifndef TRACED_FORMATS_JFR_STACKS_H
#define TRACED_FORMATS_JFR_STACKS_H

#include "base/id_cache.h"
#include "formats/jfr/values.h"

typedef struct {
  JfrDecoder *decoder;
  IdCache known_frames;  // by their encoded bytes
  Buffer frames;         // FrameId
  Buffer name;
  Buffer file;
  Buffer module;
  Buffer category;
} JfrStacks;

// Returns 0 for null. A stack trace that the chunk does not define gives a placeholder and a
// warning.
StackId jfr_stack(JfrStacks *stacks, const JfrValue *trace);

void jfr_stacks_free(JfrStacks *stacks);

#endif
