// Applies a selection's frame filters to every stack of a trace, in pprof's order, and places what
// is left of each in a call tree. With M matching:
//
//     focus M       a M b -> a M b      a b -> dropped
//     ignore M      a M b -> dropped    a b -> a b
//     hide M        a M b -> a b        M   -> dropped
//     show M        a M b -> M          a b -> dropped
//     show-from M   a M b M -> M b M    a b -> dropped
//     prune-from M  a M b M c -> a M b M
//
// Collapsed recursion keeps its innermost line: f:3 f:3 f:5 g -> f:5 g.
#ifndef TRACED_ANALYSIS_FILTER_H
#define TRACED_ANALYSIS_FILTER_H

#include "analysis/call_tree.h"
#include "analysis/scope.h"

// PyTorch records spans that would count the same time twice. `duration` does without them:
// inside another slice, their time is that one's own.
typedef enum { OMIT_NOTHING, OMIT_ON_OWN_TRACK, OMIT_ON_OVERFLOW } Omission;

typedef struct {
  NodeId node;        // what the stack's own cost is charged to, if it is kept
  NodeId unpruned;    // what its callees go under
  uint32_t focus;     // a bit for each such pattern that it has matched
  uint32_t function;  // of `unpruned`
  bool is_kept : 1;
  bool is_omitted : 1;  // it is no part of the metric, filtered or not
  bool is_visible : 1;  // its last frame is `unpruned`
  bool is_ignored : 1;
  bool is_pruned : 1;
} StackMapping;

// Fills the caller's buffer with a StackMapping for each stack's id, and for 0.
bool filter_stacks(const Scope *scope, Omission omission, CallTree *tree, Buffer *mappings,
                   Error *error);

// Whether a slice with this stack is still there itself.
static inline bool mapping_shows_slice(const StackMapping *mapping) {
  return mapping->is_kept && mapping->is_visible && mapping->node == mapping->unpruned;
}

#endif
