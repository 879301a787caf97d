// Applies a selection's frame filters to every stack of a trace, in pprof's order, and maps what is
// left of each stack to a node of a call tree. The caller owns the tree and the mappings. With M as
// a matching frame:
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

// PyTorch records spans that would count the same time twice, so the `duration` metric omits them.
// Which ones depends on the kind of track. The time of an omitted span inside another slice becomes
// that slice's self time.
typedef enum { OMIT_NOTHING, OMIT_ON_OWN_TRACK, OMIT_ON_OVERFLOW } Omission;

// What the filters make of one stored stack.
typedef struct {
  NodeId node;        // receives the stack's self cost, if the stack is kept
  NodeId unpruned;    // the node before prune-from is applied; callees are added under it
  uint32_t focus;     // a bit for each focus pattern that the stack matches
  uint32_t function;  // the function id of `unpruned`
  bool is_kept : 1;
  bool is_omitted : 1;  // not part of the metric, so not of the unfiltered total either
  bool is_visible : 1;  // the leaf frame is neither hidden nor collapsed
  bool is_ignored : 1;
  bool is_pruned : 1;
} StackMapping;

// Fills `mappings` with a StackMapping for each stack id, where id 0 means no stack.
bool filter_stacks(const Scope *scope, Omission omission, CallTree *tree, Buffer *mappings,
                   Error *error);

// Whether a slice with this stack survives the filters as a slice of its own, instead of being
// dropped or charged to a caller.
static inline bool mapping_shows_slice(const StackMapping *mapping) {
  return mapping->is_kept && mapping->is_visible && mapping->node == mapping->unpruned;
}

#endif
