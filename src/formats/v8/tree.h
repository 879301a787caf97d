// The call trees of the V8 profiles in one file. Nodes may come in any order, and may name either
// their parent or their children, so they are resolved to stacks only after all have been added.
// Zero a V8Tree and set `reading`, which it borrows. The owner calls v8_tree_free.
#ifndef TRACED_FORMATS_V8_TREE_H
#define TRACED_FORMATS_V8_TREE_H

#include "formats/reader.h"

// These ids count from 1. 0 means none, or a failure.
typedef uint32_t V8ProfileId;
typedef uint32_t V8NodeId;
typedef uint32_t V8KeyId;

// A node's id in the file. Such ids are unique only within their profile.
typedef struct {
  int64_t profile;
  int64_t id;
} V8Key;

// Stands for a missing or invalid id.
#define NO_V8_ID INT64_MIN

typedef struct {
  V8ProfileId profile;
  FrameId frame;  // 0 if the file gives none
  bool is_root;   // V8's "(root)", which is left out of stacks
  V8NodeId parent;
  V8KeyId parent_key;  // if `parent` is not known yet
  int64_t hit_count;
  int64_t self_size;

  // Private to tree.c.
  V8KeyId key;
  enum { V8_UNVISITED, V8_VISITING, V8_RESOLVED } state;
  StackId stack;
} V8Node;

typedef struct {
  V8ProfileId profile;
  V8NodeId node;  // 0 if this entry is empty
  StackId stack;
} V8CachedStack;

typedef struct {
  const Reading *reading;
  Buffer nodes;  // V8Node
  Interner keys;
  Buffer key_entries[2];  // KeyEntry, by V8KeyId: [0] for hashed keys, [1] for direct ones
  Buffer stack_cache;     // V8CachedStack, by the file's node id; shared by all profiles
  Buffer path;            // V8NodeId: the nodes being resolved, leaf first
} V8Tree;

V8NodeId v8_tree_add(V8Tree *tree, V8ProfileId profile);

static inline V8NodeId v8_tree_count(const V8Tree *tree) {
  return (V8NodeId)BUFFER_COUNT(V8Node, &tree->nodes);
}

// The pointer is valid until the next node is added.
static inline V8Node *v8_tree_at(const V8Tree *tree, V8NodeId node) {
  return BUFFER_ITEMS(V8Node, &tree->nodes) + (node - 1);
}

// `id`, `parent_id` and `child_id` are the file's ids. Set a node's frame before its id:
// v8_tree_set_id returns false if a node with another frame already has that id.
bool v8_tree_set_id(V8Tree *tree, V8NodeId node, int64_t id);
void v8_tree_set_parent(V8Tree *tree, V8NodeId node, int64_t parent_id);
void v8_tree_add_child(V8Tree *tree, V8NodeId node, int64_t child_id);

// Returns the node's stack, with the leaf frame at `line` unless that is 0. An undefined node (such
// as node 0), or a cycle of parents, gives an unknown frame and a warning at `offset`.
StackId v8_tree_stack(V8Tree *tree, V8NodeId node, int64_t line, int64_t offset);

// The slow path of v8_tree_stack_of_key.
StackId v8_tree_find_stack(V8Tree *tree, V8Key key, int64_t line, int64_t offset);

// Like v8_tree_stack, but finds the node by its key. Call it only after all nodes have been added.
static inline StackId v8_tree_stack_of_key(V8Tree *tree, V8Key key, int64_t line, int64_t offset) {
  if (line <= 0 && (uint64_t)key.id < BUFFER_COUNT(V8CachedStack, &tree->stack_cache)) {
    const V8CachedStack *cached = BUFFER_ITEMS(V8CachedStack, &tree->stack_cache) + key.id;
    if (cached->node && cached->profile == key.profile) return cached->stack;
  }
  return v8_tree_find_stack(tree, key, line, offset);
}

void v8_tree_free(V8Tree *tree);

#endif
