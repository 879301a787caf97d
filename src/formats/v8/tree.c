#include "formats/v8/tree.h"

typedef struct {
  V8NodeId owner;
  V8NodeId lister;
} KeyUse;

// Most files have one profile, whose ids count up. Those index an array, and other keys are hashed.
// A V8KeyId says which in its lowest bit.
enum { MAX_PLAIN_IDS = 1 << 22 };

static bool is_plain(V8Key key) { return key.profile == 1 && (uint64_t)key.id < MAX_PLAIN_IDS; }

static V8KeyId plain_key(V8Key key) { return (V8KeyId)key.id << 1 | 1; }

static KeyUse *use_of(const V8Tree *tree, V8KeyId key) {
  return BUFFER_ITEMS(KeyUse, &tree->uses[key & 1]) + (key >> 1);
}

static V8KeyId add_key(V8Tree *tree, V8NodeId node, int64_t id) {
  Error *error = tree->reading->error;
  V8Key key = {v8_tree_at(tree, node)->profile, id};
  V8KeyId key_id =
      is_plain(key) ? plain_key(key) : interner_add(&tree->keys, KEY_OF(key), error) << 1;
  return buffer_zero_extend(&tree->uses[key_id & 1], ((key_id >> 1) + 1) * sizeof(KeyUse))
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
  KeyUse *use = use_of(tree, key);
  if (!use->owner) use->owner = node;
  return v8_tree_at(tree, use->owner)->frame == v8_tree_at(tree, node)->frame;
}

void v8_tree_set_parent(V8Tree *tree, V8NodeId node, int64_t parent_id) {
  v8_tree_at(tree, node)->parent_key = add_key(tree, node, parent_id);
}

void v8_tree_add_child(V8Tree *tree, V8NodeId node, int64_t child_id) {
  V8KeyId key = add_key(tree, node, child_id);
  if (key) use_of(tree, key)->lister = node;
}

// 0 if no node has it.
static V8NodeId find_node(const V8Tree *tree, V8Key key) {
  V8KeyId key_id = is_plain(key) ? plain_key(key) : interner_find(&tree->keys, KEY_OF(key)) << 1;
  bool is_used = key_id >> 1 < BUFFER_COUNT(KeyUse, &tree->uses[key_id & 1]);
  return is_used ? use_of(tree, key_id)->owner : 0;
}

static StackId unknown_stack(const V8Tree *tree, int64_t offset) {
  return reading_stack(tree->reading, 0, reading_missing_frame(tree->reading, offset));
}

static V8NodeId find_parent(const V8Tree *tree, const V8Node *node) {
  if (node->is_root) return 0;
  if (node->parent) return node->parent;
  if (node->parent_key) return use_of(tree, node->parent_key)->owner;
  return node->key ? use_of(tree, node->key)->lister : 0;
}

// Of a node whose ancestors are resolved, as far as they can be.
static StackId stack_of_callers(const V8Tree *tree, const V8Node *node, int64_t offset) {
  if (!node->parent) return node->parent_key ? unknown_stack(tree, offset) : 0;
  const V8Node *parent = v8_tree_at(tree, node->parent);
  return parent->state == V8_RESOLVED ? parent->stack : unknown_stack(tree, offset);
}

// Climbs to the nearest ancestor that has its stack, then gives one to each node on the way down.
static void resolve(V8Tree *tree, V8NodeId id, int64_t offset) {
  const Reading *reading = tree->reading;
  while (id && v8_tree_at(tree, id)->state == V8_UNSEEN && BUFFER_PUSH(&tree->path, id)) {
    V8Node *node = v8_tree_at(tree, id);
    node->state = V8_CLIMBED;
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
      !buffer_zero_extend(&tree->found, ((size_t)key.id + 1) * sizeof(V8Found))) {
    return v8_tree_stack(tree, find_node(tree, key), line, offset);
  }
  V8Found *found = BUFFER_ITEMS(V8Found, &tree->found) + key.id;
  if (!found->node || found->profile != key.profile) {
    V8NodeId node = find_node(tree, key);
    if (!node) return unknown_stack(tree, offset);
    *found = (V8Found){(V8ProfileId)key.profile, node, v8_tree_stack(tree, node, 0, offset)};
  }
  return line > 0 ? v8_tree_stack(tree, found->node, line, offset) : found->stack;
}

void v8_tree_free(V8Tree *tree) {
  interner_free(&tree->keys);
  BUFFERS_FREE(&tree->nodes, &tree->uses[0], &tree->uses[1], &tree->found, &tree->path);
}
