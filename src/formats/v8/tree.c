#include "formats/v8/tree.h"

typedef struct {
  V8NodeId node;    // the node that has this key
  V8NodeId parent;  // the node that lists this key among its children
} KeyEntry;

// Most files have one profile, with small sequential ids. Such "direct" keys index an array, and
// all other keys are hashed. The lowest bit of a V8KeyId is set for a direct key.
enum { MAX_DIRECT_IDS = 1 << 22 };

static bool is_direct(V8Key key) { return key.profile == 1 && (uint64_t)key.id < MAX_DIRECT_IDS; }

static V8KeyId direct_key(V8Key key) { return (V8KeyId)key.id << 1 | 1; }

static KeyEntry *entry_of(const V8Tree *tree, V8KeyId key) {
  return BUFFER_ITEMS(KeyEntry, &tree->key_entries[key & 1]) + (key >> 1);
}

static V8KeyId add_key(V8Tree *tree, V8NodeId node, int64_t id) {
  Error *error = tree->reading->error;
  V8Key key = {v8_tree_at(tree, node)->profile, id};
  V8KeyId key_id =
      is_direct(key) ? direct_key(key) : interner_add(&tree->keys, KEY_OF(key), error) << 1;
  return buffer_zero_extend(&tree->key_entries[key_id & 1], ((key_id >> 1) + 1) * sizeof(KeyEntry))
             ? key_id
             : FAIL_MEMORY(error);
}

V8NodeId v8_tree_add(V8Tree *tree, V8ProfileId profile) {
  V8Node node = {.profile = profile};
  return BUFFER_PUSH(&tree->nodes, node) ? v8_tree_count(tree) : FAIL_MEMORY(tree->reading->error);
}

bool v8_tree_set_id(V8Tree *tree, V8NodeId node, int64_t id) {
  V8KeyId key = v8_tree_at(tree, node)->key = add_key(tree, node, id);
  if (!key) return true;
  KeyEntry *entry = entry_of(tree, key);
  if (!entry->node) entry->node = node;
  return v8_tree_at(tree, entry->node)->frame == v8_tree_at(tree, node)->frame;
}

void v8_tree_set_parent(V8Tree *tree, V8NodeId node, int64_t parent_id) {
  v8_tree_at(tree, node)->parent_key = add_key(tree, node, parent_id);
}

void v8_tree_add_child(V8Tree *tree, V8NodeId node, int64_t child_id) {
  V8KeyId key = add_key(tree, node, child_id);
  if (key) entry_of(tree, key)->parent = node;
}

// Returns 0 if no node has the key.
static V8NodeId find_node(const V8Tree *tree, V8Key key) {
  V8KeyId key_id = is_direct(key) ? direct_key(key) : interner_find(&tree->keys, KEY_OF(key)) << 1;
  bool exists = key_id >> 1 < BUFFER_COUNT(KeyEntry, &tree->key_entries[key_id & 1]);
  return exists ? entry_of(tree, key_id)->node : 0;
}

static StackId unknown_stack(const V8Tree *tree, int64_t offset) {
  return reading_stack(tree->reading, 0, reading_missing_frame(tree->reading, offset));
}

static V8NodeId find_parent(const V8Tree *tree, const V8Node *node) {
  if (node->is_root) return 0;
  if (node->parent) return node->parent;
  if (node->parent_key) return entry_of(tree, node->parent_key)->node;
  return node->key ? entry_of(tree, node->key)->parent : 0;
}

// Returns the stack of the node's parent. Call it after resolving the node's ancestors: a parent
// that is still unresolved then is part of a cycle.
static StackId stack_of_callers(const V8Tree *tree, const V8Node *node, int64_t offset) {
  if (!node->parent) return node->parent_key ? unknown_stack(tree, offset) : 0;
  const V8Node *parent = v8_tree_at(tree, node->parent);
  return parent->state == V8_RESOLVED ? parent->stack : unknown_stack(tree, offset);
}

// Walks up to the nearest resolved ancestor, then gives each node its stack on the way back down.
static void resolve(V8Tree *tree, V8NodeId id, int64_t offset) {
  const Reading *reading = tree->reading;
  while (id && v8_tree_at(tree, id)->state == V8_UNVISITED && BUFFER_PUSH(&tree->path, id)) {
    V8Node *node = v8_tree_at(tree, id);
    node->state = V8_VISITING;
    id = node->parent = find_parent(tree, node);
  }
  for (; tree->path.size; tree->path.size -= sizeof id) {
    V8Node *node = v8_tree_at(tree, *BUFFER_LAST(V8NodeId, &tree->path));
    if (!node->is_root) {
      if (!node->frame) node->frame = reading_missing_frame(reading, offset);
      node->stack = reading_stack(reading, stack_of_callers(tree, node, offset), node->frame);
    }
    node->state = V8_RESOLVED;
  }
  buffer_check(&tree->path, reading->error);
}

StackId v8_tree_stack(V8Tree *tree, V8NodeId node, int64_t line, int64_t offset) {
  if (!node) return unknown_stack(tree, offset);
  const Reading *reading = tree->reading;
  const V8Node *leaf = v8_tree_at(tree, node);
  if (leaf->state != V8_RESOLVED) resolve(tree, node, offset);
  if (line <= 0 || leaf->is_root) return leaf->stack;
  FrameId frame = dictionary_frame_at_line(builder_dictionary(reading->builder), leaf->frame, line,
                                           reading->error);
  return reading_stack(reading, stack_of_callers(tree, leaf, offset), frame);
}

StackId v8_tree_find_stack(V8Tree *tree, V8Key key, int64_t line, int64_t offset) {
  if ((uint64_t)key.id > v8_tree_count(tree) ||
      !buffer_zero_extend(&tree->stack_cache, ((size_t)key.id + 1) * sizeof(V8CachedStack))) {
    return v8_tree_stack(tree, find_node(tree, key), line, offset);
  }
  V8CachedStack *cached = BUFFER_ITEMS(V8CachedStack, &tree->stack_cache) + key.id;
  if (!cached->node || cached->profile != key.profile) {
    V8NodeId node = find_node(tree, key);
    if (!node) return unknown_stack(tree, offset);
    *cached = (V8CachedStack){(V8ProfileId)key.profile, node, v8_tree_stack(tree, node, 0, offset)};
  }
  return line > 0 ? v8_tree_stack(tree, cached->node, line, offset) : cached->stack;
}

void v8_tree_free(V8Tree *tree) {
  interner_free(&tree->keys);
  BUFFERS_FREE(&tree->nodes, &tree->key_entries[0], &tree->key_entries[1], &tree->stack_cache,
               &tree->path);
}
