// The call trees of the V8 profiles in a file. Nodes may come in any order and name their parents
// or their children, so they become stacks only once all are known.
// A V8Tree starts zeroed but for `reading`, and its owner calls v8_tree_free.
#ifndef TRACED_FORMATS_V8_TREE_H
#define TRACED_FORMATS_V8_TREE_H

#include "formats/reader.h"

// These count from 1, and 0 is none or a failure.
typedef uint32_t V8ProfileId;
typedef uint32_t V8NodeId;
typedef uint32_t V8KeyId;

// What the file calls a node. Each profile has ids of its own.
typedef struct {
  int64_t profile;
  int64_t id;
} V8Key;

// No node has it.
#define NO_V8_ID INT64_MIN

typedef struct {
  V8ProfileId profile;
  FrameId frame;  // 0 if the file gives none
  bool is_root;   // V8's "(root)", which is no frame
  V8NodeId parent;
  V8KeyId parent_key;  // if `parent` is not known yet
  int64_t hit_count;
  int64_t self_size;

  // The tree's own.
  V8KeyId key;
  enum { V8_UNSEEN, V8_CLIMBED, V8_RESOLVED } state;
  StackId stack;
} V8Node;

typedef struct {
  V8ProfileId profile;
  V8NodeId node;  // 0 until one is found
  StackId stack;
} V8Found;

typedef struct {
  const Reading *reading;
  Buffer nodes;  // V8Node
  Interner keys;
  Buffer uses[2];  // by key: the node that has it, and the one that lists it as a child
  Buffer found;    // V8Found, by the small ids that files have: the last of any profile
  Buffer path;     // V8NodeId
} V8Tree;

V8NodeId v8_tree_add(V8Tree *tree, V8ProfileId profile);

static inline V8NodeId v8_tree_count(const V8Tree *tree) {
  return (V8NodeId)BUFFER_COUNT(V8Node, &tree->nodes);
}

// Valid until the next node is added.
static inline V8Node *v8_tree_at(const V8Tree *tree, V8NodeId node) {
  return BUFFER_ITEMS(V8Node, &tree->nodes) + (node - 1);
}

// These take the file's ids. The first is for a node that has its frame, and is false if a
// different node has that id already.
bool v8_tree_set_id(V8Tree *tree, V8NodeId node, int64_t id);
void v8_tree_set_parent(V8Tree *tree, V8NodeId node, int64_t parent_id);
void v8_tree_add_child(V8Tree *tree, V8NodeId node, int64_t child_id);

// The node's stack, with its own frame at `line` unless that is 0. What is undefined, as node 0 is,
// or its own ancestor, becomes an unknown frame and a warning at `offset`.
StackId v8_tree_stack(V8Tree *tree, V8NodeId node, int64_t line, int64_t offset);

// For the inline function.
StackId v8_tree_find_stack(V8Tree *tree, V8Key key, int64_t line, int64_t offset);

// As v8_tree_stack, for the node that has a key, once all nodes are known.
static inline StackId v8_tree_stack_of_key(V8Tree *tree, V8Key key, int64_t line, int64_t offset) {
  if (line <= 0 && (uint64_t)key.id < BUFFER_COUNT(V8Found, &tree->found)) {
    const V8Found *found = BUFFER_ITEMS(V8Found, &tree->found) + key.id;
    if (found->node && found->profile == key.profile) return found->stack;
  }
  return v8_tree_find_stack(tree, key, line, offset);
}

void v8_tree_free(V8Tree *tree);

#endif
