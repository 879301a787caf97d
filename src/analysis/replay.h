// Plays back a track's slices, or a thread's samples, as nested spans in time order, after a
// selection. Added up, the spans give what `top` gives: a hidden slice is left out, and a slice is
// cut into pieces around the time that a filter drops.
#ifndef TRACED_ANALYSIS_REPLAY_H
#define TRACED_ANALYSIS_REPLAY_H

#include "analysis/filter.h"

typedef struct {
  int64_t slice_id;  // 0 for samples
  NodeId node;
  int64_t ts;
  bool continues;  // an earlier span was of the same slice
  bool unfinished;
} Span;

typedef struct {
  bool (*open)(void *context, const Span *span, Error *error);  // may be NULL
  bool (*close)(void *context, const Span *span, int64_t end, Error *error);
  void *context;
} SpanVisitor;

// What is played back: all borrowed. `mappings` are of `tree`, from filter_stacks.
typedef struct {
  const Scope *scope;
  const CallTree *tree;
  const Buffer *mappings;
  SpanVisitor visitor;
} Replay;

bool replay_slices(const Replay *replay, int64_t track, Error *error);

// A sample starts at its time or, if that is taken or unknown, where the last one ended. It lasts
// as many nanoseconds as its value.
bool replay_samples(const Replay *replay, int64_t thread, int64_t metric, Error *error);

#endif
