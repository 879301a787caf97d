#include "analysis/call_tree.h"

typedef struct {
  NodeId first_child;
  NodeId next_sibling;
} Links;

NodeId call_tree_child(CallTree *tree, NodeId parent, ItemId item, Error *error) {
  NodeId id = pair_table_add(&tree->nodes, (Pair){parent, item}, error);
  if (id <= BUFFER_COUNT(uint32_t, &tree->depths)) return id;
  uint32_t depth = call_tree_depth(tree, parent) + 1;
  return BUFFER_PUSH(&tree->depths, depth) ? id : FAIL_MEMORY(error);
}

bool call_tree_path(const CallTree *tree, NodeId id, bool from_leaf, Buffer *path, Error *error) {
  size_t depth = call_tree_depth(tree, id);
  path->size = 0;
  if (!buffer_zero_extend(path, depth * sizeof(ItemId))) return FAIL_MEMORY(error);
  for (size_t i = 0; i < depth; i++) {
    Node node = call_tree_node(tree, id);
    BUFFER_ITEMS(ItemId, path)[from_leaf ? i : depth - 1 - i] = node.item;
    id = node.parent;
  }
  return true;
}

bool call_tree_link(CallTree *tree, Error *error) {
  tree->links.size = 0;
  if (!buffer_zero_extend(&tree->links, call_tree_size(tree) * sizeof(Links))) {
    return FAIL_MEMORY(error);
  }
  Links *links = BUFFER_ITEMS(Links, &tree->links);
  for (NodeId id = (NodeId)call_tree_size(tree) - 1; id; id--) {
    Links *parent = &links[call_tree_node(tree, id).parent];
    links[id].next_sibling = parent->first_child;
    parent->first_child = id;
  }
  return true;
}

NodeId call_tree_first_child(const CallTree *tree, NodeId id) {
  return BUFFER_ITEMS(Links, &tree->links)[id].first_child;
}

NodeId call_tree_next_sibling(const CallTree *tree, NodeId id) {
  return BUFFER_ITEMS(Links, &tree->links)[id].next_sibling;
}

bool call_tree_step(const CallTree *tree, TreeStep *step) {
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

void call_tree_free(CallTree *tree) {
  items_free(&tree->items);
  pair_table_free(&tree->nodes);
  BUFFERS_FREE(&tree->depths, &tree->links);
}
