// The structure of a call tree, without values: each node is an item under a parent. Node 0 is the
// root and has no item. A parent's id is always lower than its children's.
//
// Create a tree with profile_tree. Its owner calls call_tree_free. To walk it once it is linked:
//
//     for (TreeStep step = {0}; call_tree_step(&tree, &step);) {
//       if (!step.is_leaving) visit(call_tree_node(&tree, step.node));
//     }
#ifndef TRACED_ANALYSIS_CALL_TREE_H
#define TRACED_ANALYSIS_CALL_TREE_H

#include "analysis/items.h"
#include "analysis/tallies.h"
#include "base/pair_table.h"

typedef uint32_t NodeId;

typedef struct {
  NodeId parent;
  ItemId item;
} Node;

typedef struct {
  NodeId first_child;
  NodeId next_sibling;
} NodeLinks;

typedef struct {
  Items items;
  PairTable nodes;
  Buffer depths;  // uint32_t, by node; filled by call_tree_measure
  Buffer links;   // NodeLinks, by node; filled by call_tree_link
} CallTree;

// Finds or adds a node. Returns 0 on failure.
static inline NodeId call_tree_child(CallTree *tree, Node node, Error *error) {
  return pair_table_add(&tree->nodes, (Pair){node.parent, node.item}, error);
}

// Frees the hash table, which the next call_tree_child has to build again.
static inline void call_tree_seal(CallTree *tree) { pair_table_seal(&tree->nodes); }

// Adds a node that the tree does not have, without hashing. Returns 0 on failure.
static inline NodeId call_tree_append(CallTree *tree, Node node, Error *error) {
  return pair_table_add_new(&tree->nodes, (Pair){node.parent, node.item}, error);
}

// The number of nodes, including the root.
static inline size_t call_tree_size(const CallTree *tree) {
  return (size_t)pair_table_count(&tree->nodes) + 1;
}

static inline Node call_tree_node(const CallTree *tree, NodeId id) {
  Pair node = id ? pair_table_get(&tree->nodes, id) : (Pair){0};
  return (Node){node.first, node.second};
}

static inline void call_tree_prefetch(const CallTree *tree, NodeId id) {
  if (id) __builtin_prefetch(BUFFER_ITEMS(Pair, &tree->nodes.pairs) + id - 1);
}

// Call this after adding nodes, if call_tree_depth is needed.
bool call_tree_measure(CallTree *tree, Error *error);

// The number of items on the path to a node: 0 for the root.
static inline uint32_t call_tree_depth(const CallTree *tree, NodeId id) {
  assert(id < BUFFER_COUNT(uint32_t, &tree->depths));
  return BUFFER_ITEMS(uint32_t, &tree->depths)[id];
}

// Adds to each node's total the self values of its subtree.
bool call_tree_sum_totals(const CallTree *tree, Tallies *by_node, Error *error);

// Replaces the contents of `path` with the ItemIds from the root to the node, or in reverse order
// with `from_leaf`.
bool call_tree_path(const CallTree *tree, NodeId id, bool from_leaf, Buffer *path, Error *error);

// Call this after adding the last node. The traversal functions below need it.
bool call_tree_link(CallTree *tree, Error *error);

// Both return 0 if there is no such node.
static inline NodeId call_tree_first_child(const CallTree *tree, NodeId id) {
  return BUFFER_ITEMS(NodeLinks, &tree->links)[id].first_child;
}

static inline NodeId call_tree_next_sibling(const CallTree *tree, NodeId id) {
  return BUFFER_ITEMS(NodeLinks, &tree->links)[id].next_sibling;
}

// The state of a depth-first walk, which starts zeroed. The walk enters and later leaves every node
// except the root. Setting `is_leaving` on entering a node skips its subtree.
typedef struct {
  NodeId node;
  bool is_leaving;
} TreeStep;

// Advances the walk. Returns false at its end.
static inline bool call_tree_step(const CallTree *tree, TreeStep *step) {
  NodeId next = step->is_leaving ? call_tree_next_sibling(tree, step->node)
                                 : call_tree_first_child(tree, step->node);
  if (next) {
    *step = (TreeStep){next, false};
  } else {
    *step =
        (TreeStep){step->is_leaving ? call_tree_node(tree, step->node).parent : step->node, true};
  }
  return step->node != 0;
}

void call_tree_free(CallTree *tree);

#endif
