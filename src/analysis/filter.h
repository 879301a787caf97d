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
//
// `category` comes last. With C as a frame of a selected category, a C b C -> C C. So that C keeps
// both its self cost and its total, a C b -> C (other categories). A tree of frames, from which
// events are exported, has no such item, and there a C b -> C.
#ifndef TRACED_ANALYSIS_FILTER_H
#define TRACED_ANALYSIS_FILTER_H

#include "analysis/call_tree.h"
#include "analysis/frame_matches.h"

// What the filters make of one stored stack.
typedef struct {
  NodeId node;      // receives the stack's self cost, if the stack is kept
  NodeId unpruned;  // the node before prune-from is applied; callees are added under it
  bool is_kept;
  bool is_omitted;  // not part of the metric, so not of the unfiltered total either
  bool is_visible;  // the leaf frame is neither hidden nor collapsed
  bool is_ignored;
  bool is_pruned;
  bool ends_in_other_category;  // before prune-from is applied
} StackMapping;

// How those flags are stored. Bit-fields would be shorter, but GCC copies them slowly.
enum {
  STACK_KEPT = 1,
  STACK_OMITTED = 2,
  STACK_VISIBLE = 4,
  STACK_IGNORED = 8,
  STACK_PRUNED = 16,
  STACK_OTHER_CATEGORY = 32
};

// The StackMapping of each stack id, where id 0 means no stack. A zeroed StackMappings is empty.
typedef struct {
  size_t count;
  bool is_identity;  // each stack is kept whole, as the node with its id; the buffers are empty
  Buffer flags;      // uint8_t
  Buffer unpruned;   // NodeId
  Buffer nodes;      // an id array: the `node` of those that are pruned or end in another category
} StackMappings;

// `mappings` must be empty. Call stack_mappings_free even on failure.
bool filter_stacks(const Scope *scope, Omission omission, CallTree *tree, StackMappings *mappings,
                   Error *error);

// The same for the stacks of an Estimate, instead of the trace's.
bool filter_estimated_stacks(const Scope *scope, const Buffer *stacks, CallTree *tree,
                             StackMappings *mappings, Error *error);

// A stack that the trace lacks is not kept.
static inline StackMapping stack_mapping(const StackMappings *mappings, int64_t stack) {
  if ((uint64_t)stack >= mappings->count) return (StackMapping){0};
  if (mappings->is_identity) {
    return (StackMapping){(NodeId)stack, (NodeId)stack, .is_kept = true, .is_visible = stack != 0};
  }
  unsigned flags = BUFFER_ITEMS(uint8_t, &mappings->flags)[stack];
  NodeId unpruned = BUFFER_ITEMS(NodeId, &mappings->unpruned)[stack];
  return (StackMapping){.node = flags & (STACK_PRUNED | STACK_OTHER_CATEGORY)
                                    ? id_array_get(&mappings->nodes, (size_t)stack)
                                    : unpruned,
                        .unpruned = unpruned,
                        .is_kept = flags & STACK_KEPT,
                        .is_omitted = flags & STACK_OMITTED,
                        .is_visible = flags & STACK_VISIBLE,
                        .is_ignored = flags & STACK_IGNORED,
                        .is_pruned = flags & STACK_PRUNED,
                        .ends_in_other_category = flags & STACK_OTHER_CATEGORY};
}

// Whether a slice with this stack survives the filters as a slice of its own, instead of being
// dropped or charged to a caller.
static inline bool mapping_shows_slice(StackMapping mapping) {
  return mapping.is_kept && mapping.is_visible && mapping.node == mapping.unpruned;
}

void stack_mappings_free(StackMappings *mappings);

#endif
