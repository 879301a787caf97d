#include "analysis/call_tree.h"

bool call_tree_measure(CallTree *tree, Error *error) {
  size_t known = BUFFER_COUNT(uint32_t, &tree->depths);
  if (!buffer_zero_extend(&tree->depths, call_tree_size(tree) * sizeof(uint32_t))) {
    return FAIL_MEMORY(error);
  }
  uint32_t *depths = BUFFER_ITEMS(uint32_t, &tree->depths);
  for (NodeId id = (NodeId)max_size(known, 1); id < call_tree_size(tree); id++) {
    depths[id] = depths[call_tree_node(tree, id).parent] + 1;
  }
  return true;
}

bool call_tree_sum_totals(const CallTree *tree, Tallies *by_node, Error *error) {
  Amounts *totals = &by_node->total;
  for (NodeId id = (NodeId)call_tree_size(tree); id-- > 0;) {
    amounts_add_from(totals, id, &by_node->self, id);
    if (id) amounts_add_from(totals, call_tree_node(tree, id).parent, totals, id);
  }
  return tallies_check(by_node, error);
}

bool call_tree_path(const CallTree *tree, NodeId id, bool from_leaf, Buffer *path, Error *error) {
  for (path->size = 0; id;) {
    Node node = call_tree_node(tree, id);
    if (!BUFFER_PUSH(path, node.item)) return FAIL_MEMORY(error);
    id = node.parent;
  }
  ItemId *items = BUFFER_ITEMS(ItemId, path);
  for (size_t i = 0, depth = BUFFER_COUNT(ItemId, path); !from_leaf && i < depth / 2; i++) {
    ItemId item = items[i];
    items[i] = items[depth - 1 - i];
    items[depth - 1 - i] = item;
  }
  return true;
}

bool call_tree_link(CallTree *tree, Error *error) {
  if (BUFFER_COUNT(NodeLinks, &tree->links) == call_tree_size(tree)) return true;
  tree->links.size = 0;
  if (!buffer_zero_extend(&tree->links, call_tree_size(tree) * sizeof(NodeLinks))) {
    return FAIL_MEMORY(error);
  }
  NodeLinks *links = BUFFER_ITEMS(NodeLinks, &tree->links);
  for (NodeId id = (NodeId)call_tree_size(tree) - 1; id; id--) {
    NodeLinks *parent = &links[call_tree_node(tree, id).parent];
    links[id].next_sibling = parent->first_child;
    parent->first_child = id;
  }
  return true;
}

void call_tree_free(CallTree *tree) {
  items_free(&tree->items);
  pair_table_free(&tree->nodes);
  BUFFERS_FREE(&tree->depths, &tree->links);
}
