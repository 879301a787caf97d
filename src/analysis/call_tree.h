// The shape of a call tree: each node is an item under a parent. Node 0 is the root and has no
// item, and a parent's id is below its children's.
// A CallTree starts zeroed but for the start of its items. Its owner calls call_tree_free.
#ifndef TRACED_ANALYSIS_CALL_TREE_H
#define TRACED_ANALYSIS_CALL_TREE_H

#include "analysis/items.h"
#include "base/pair_table.h"

typedef uint32_t NodeId;

typedef struct {
  NodeId parent;
  ItemId item;
} Node;

typedef struct {
  Items items;
  PairTable nodes;
  Buffer depths;  // uint32_t, from node 1 on
  Buffer links;   // after call_tree_link
} CallTree;

// Finds or adds a node. 0 on failure.
NodeId call_tree_child(CallTree *tree, NodeId parent, ItemId item, Error *error);

// With the root.
static inline size_t call_tree_size(const CallTree *tree) {
  return (size_t)pair_table_count(&tree->nodes) + 1;
}

static inline Node call_tree_node(const CallTree *tree, NodeId id) {
  Pair node = id ? pair_table_get(&tree->nodes, id) : (Pair){0};
  return (Node){node.first, node.second};
}

// How many items lie on the path to it: 0 for the root.
static inline uint32_t call_tree_depth(const CallTree *tree, NodeId id) {
  return id ? BUFFER_ITEMS(uint32_t, &tree->depths)[id - 1] : 0;
}

// Replaces the contents of `path` with the node's ItemIds, from the root or from the node itself.
bool call_tree_path(const CallTree *tree, NodeId id, bool from_leaf, Buffer *path, Error *error);

// Once no more nodes are added, this makes the functions below usable.
bool call_tree_link(CallTree *tree, Error *error);

// 0 if there is none.
NodeId call_tree_first_child(const CallTree *tree, NodeId id);
NodeId call_tree_next_sibling(const CallTree *tree, NodeId id);

// A step of a depth-first walk, which starts zeroed, and enters and leaves each node but the root.
typedef struct {
  NodeId node;
  bool is_leaving;
} TreeStep;

// False at the end.
bool call_tree_step(const CallTree *tree, TreeStep *step);

void call_tree_free(CallTree *tree);

#endif
