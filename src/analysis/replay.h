// Replays a track's slices or a thread's samples as nested spans in time order, with a selection
// applied. The spans add up to the same values as `top`: a hidden slice is left out, and a slice is
// split into several spans around time that a filter drops. Nothing is kept once a replay returns.
#ifndef TRACED_ANALYSIS_REPLAY_H
#define TRACED_ANALYSIS_REPLAY_H

#include "analysis/filter.h"

typedef struct {
  int64_t slice_id;  // 0 for samples
  NodeId node;
  int64_t ts;
  bool continues;  // this span continues a slice that was split
  bool unfinished;
} Span;

typedef struct {
  bool (*open)(void *context, const Span *span, Error *error);  // may be NULL
  bool (*close)(void *context, const Span *span, int64_t end, Error *error);
  void *context;
} SpanVisitor;

// All borrowed. `mappings` is the result of filter_stacks for `tree`, which must be measured.
typedef struct {
  const Scope *scope;
  const CallTree *tree;
  const StackMappings *mappings;
  SpanVisitor visitor;
} Replay;

bool replay_slices(const Replay *replay, int64_t track, Error *error);

// A sample starts at its timestamp, or at the end of the previous sample if that is later or there
// is no timestamp. Its value is its duration in nanoseconds. A selected sample without a stack
// opens no span, and sets `has_stackless`.
bool replay_samples(const Replay *replay, int64_t thread, int64_t metric, bool *has_stackless,
                    Error *error);

#endif
