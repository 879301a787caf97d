#include "analysis/flame_split.h"

#include <stdlib.h>

#include "base/id_array.h"

// A box's members are in the order of their origins.
typedef struct {
  NodeId origin;  // the node that has the value
  NodeId cursor;  // its ancestor that decides which child it belongs to, or 0 if its stack ends
} Member;

static PendingBox box_of_node(const Flame *flame, NodeId node, uint32_t depth) {
  return (PendingBox){.box = {node,
                              depth,
                              call_tree_node(&flame->tree, node).item,
                              {profile_tally(&flame->profile, NEW, node),
                               profile_tally(&flame->profile, BASE, node)},
                              .weight = amounts_get(&flame->weights->total, node)}};
}

PendingBox splitter_root(const Splitter *splitter) {
  PendingBox root = box_of_node(splitter->flame, 0, 0);
  root.end = call_tree_size(&splitter->flame->tree);
  return root;
}

static void fold(Box *parent, Amount weight, Amount total, Amount base_total) {
  parent->folded[NEW] += total;
  parent->folded[BASE] += base_total;
  parent->folded_weight += weight;
  parent->folded_count++;
}

static void split_node(const Flame *flame, Box *parent, Amount min_weight, Buffer *children) {
  const Side *sides = flame->profile.sides;
  Box box = *parent;  // a copy, so that its sums can stay in registers
  for (NodeId id = call_tree_first_child(&flame->tree, box.node); id;
       id = call_tree_next_sibling(&flame->tree, id)) {
    Amount weight = amounts_get(&flame->weights->total, id);
    if (weight == 0) continue;
    if (weight >= min_weight) {
      PendingBox child = box_of_node(flame, id, box.depth + 1);
      BUFFER_PUSH(children, child);
    } else {
      fold(&box, weight, amounts_get(&sides[NEW].tallies.total, id),
           amounts_get(&sides[BASE].tallies.total, id));
    }
  }
  *parent = box;
}

static PendingBox child_of_node(const Flame *flame, const Box *parent, ItemId item) {
  NodeId id = call_tree_first_child(&flame->tree, parent->node);
  while (id && call_tree_node(&flame->tree, id).item != item) {
    id = call_tree_next_sibling(&flame->tree, id);
  }
  return id ? box_of_node(flame, id, parent->depth + 1) : (PendingBox){0};
}

// A box's members lie far apart in the tree, so their data is fetched some way ahead.
static inline Member member_ahead(const Splitter *splitter, const PendingBox *box, size_t index) {
  enum { PREFETCH_DISTANCE = 16 };
  if (!box->box.depth || index + PREFETCH_DISTANCE >= box->end) return (Member){0};
  return BUFFER_ITEMS(Member, &splitter->members)[index + PREFETCH_DISTANCE];
}

// Moves a member one frame towards the root. Returns the item of the child that it belongs to, or 0
// if there is none. The root's members are not stored, because they are nearly all nodes.
static inline ItemId climb(const Splitter *splitter, const PendingBox *parent, size_t index,
                           Member *member) {
  const Flame *flame = splitter->flame;
  if (parent->box.depth) {
    *member = BUFFER_ITEMS(Member, &splitter->members)[index];
    call_tree_prefetch(&flame->tree, member_ahead(splitter, parent, index).cursor);
  } else {
    bool has_value = amounts_integer(&flame->profile.sides[NEW].tallies.count, index) ||
                     amounts_get(&flame->weights->self, index) != 0;
    *member = (Member){(NodeId)index, has_value ? (NodeId)index : 0};
  }
  Node node = call_tree_node(&flame->tree, member->cursor);
  member->cursor = node.parent;
  return node.item;
}

static inline void add_self_if_at_end(const Flame *flame, Member member, Box *box) {
  for (int side = 0; !member.cursor && side < flame->profile.side_count; side++) {
    box->sides[side].self += amounts_get(&flame->profile.sides[side].tallies.self, member.origin);
  }
}

static inline void add_member(const Flame *flame, Member member, Box *box) {
  if (!box->node) box->node = member.origin;
  box->weight += amounts_get(&flame->weights->self, member.origin);
  for (int side = 0; side < flame->profile.side_count; side++) {
    const Tallies *tallies = &flame->profile.sides[side].tallies;
    box->sides[side].total += amounts_get(&tallies->self, member.origin);
    box->sides[side].count =
        wrapping_add(box->sides[side].count, amounts_integer(&tallies->count, member.origin));
  }
  add_self_if_at_end(flame, member, box);
}

// Puts the children's members in the place of their parent's.
static bool replace_members(Splitter *splitter, const PendingBox *parent, Error *error) {
  if (!buffer_check(&splitter->moved, error)) return false;
  if (!parent->box.depth) {
    buffer_free(&splitter->members);
    splitter->members = splitter->moved;
    splitter->moved = (Buffer){0};
  } else if (splitter->moved.size) {
    memcpy(BUFFER_ITEMS(Member, &splitter->members) + parent->first, splitter->moved.data,
           splitter->moved.size);
  }
  return true;
}

// A function often has only one caller. That child has its parent's sums, which saves looking up
// the values of all members. Returns false if the members do not all belong to one child.
static bool find_only_child(Splitter *splitter, const PendingBox *parent, PendingBox *child) {
  const Box *box = &parent->box;
  Member member;
  *child = (PendingBox){{box->node, box->depth + 1, climb(splitter, parent, parent->first, &member),
                         .sides = {box->sides[NEW], box->sides[BASE]}, .weight = box->weight},
                        parent->first,
                        parent->end};
  child->box.sides[NEW].self = child->box.sides[BASE].self = 0;
  splitter->moved.size = 0;
  for (size_t i = parent->first; child->box.item && i < parent->end; i++) {
    if (climb(splitter, parent, i, &member) != child->box.item) return false;
    add_self_if_at_end(splitter->flame, member, &child->box);
    BUFFER_PUSH(&splitter->moved, member);
  }
  return child->box.item != 0;
}

static int compare_items(const void *left, const void *right) {
  ItemId a = *(const ItemId *)left;
  ItemId b = *(const ItemId *)right;
  return (a > b) - (a < b);
}

// Fills `items`, and the sizes, weights and totals of these items.
static bool weigh_children(Splitter *splitter, const PendingBox *parent, Error *error) {
  const Flame *flame = splitter->flame;
  splitter->items.size = 0;
  for (size_t i = parent->first; i < parent->end; i++) {
    Member member;
    ItemId item = climb(splitter, parent, i, &member);
    amounts_prefetch(&flame->weights->self, member_ahead(splitter, parent, i).origin);
    if (!item) continue;
    uint32_t size = id_array_get(&splitter->sizes, item);
    if (!size) BUFFER_PUSH(&splitter->items, item);
    id_array_set(&splitter->sizes, item, size + 1);
    amounts_add_from(&splitter->weights, item, &flame->weights->self, member.origin);
    for (int side = 0; side < flame->profile.side_count; side++) {
      amounts_add_from(&splitter->totals[side], item, &flame->profile.sides[side].tallies.self,
                       member.origin);
    }
  }
  // The rounding of a sum of fractions depends on their order.
  if (flame->weights->total.type == AMOUNTS_REAL && splitter->items.size) {
    qsort(splitter->items.data, BUFFER_COUNT(ItemId, &splitter->items), sizeof(ItemId),
          compare_items);
  }
  return buffer_check(&splitter->items, error) && buffer_check(&splitter->sizes, error) &&
         amounts_check(&splitter->weights, error) && amounts_check(&splitter->totals[NEW], error) &&
         amounts_check(&splitter->totals[BASE], error);
}

// Folds the light children, and appends the others, without members yet but with room for them in
// `moved`. Resets what weigh_children has filled.
static bool choose_children(Splitter *splitter, PendingBox *parent, Amount min_weight,
                            Buffer *children, Error *error) {
  size_t end = parent->first;
  for (size_t i = 0; i < BUFFER_COUNT(ItemId, &splitter->items); i++) {
    ItemId item = BUFFER_ITEMS(ItemId, &splitter->items)[i];
    Amount weight = amounts_take(&splitter->weights, item);
    Amount total = amounts_take(&splitter->totals[NEW], item);
    Amount base_total = amounts_take(&splitter->totals[BASE], item);
    bool is_kept = weight != 0 && weight >= min_weight;
    if (is_kept) {
      PendingBox child = {{.depth = parent->box.depth + 1, .item = item}, end, end};
      BUFFER_PUSH(children, child);
      end += id_array_get(&splitter->sizes, item);
    } else if (weight != 0) {
      fold(&parent->box, weight, total, base_total);
    }
    id_array_set(&splitter->child_index, item,
                 is_kept ? (uint32_t)BUFFER_COUNT(PendingBox, children) : 0);
    id_array_set(&splitter->sizes, item, 0);
  }
  splitter->moved.size = 0;
  buffer_zero_extend(&splitter->moved, (end - parent->first) * sizeof(Member));
  return buffer_check(&splitter->moved, error) && buffer_check(&splitter->child_index, error) &&
         buffer_check(children, error);
}

static void distribute_members(Splitter *splitter, const PendingBox *parent, Buffer *children) {
  for (size_t i = parent->first; splitter->moved.size && i < parent->end; i++) {
    Member member;
    uint32_t index = id_array_get(&splitter->child_index, climb(splitter, parent, i, &member));
    if (!index) continue;
    PendingBox *child = BUFFER_ITEMS(PendingBox, children) + index - 1;
    add_member(splitter->flame, member, &child->box);
    BUFFER_ITEMS(Member, &splitter->moved)[child->end++ - parent->first] = member;
  }
}

bool splitter_split(Splitter *splitter, PendingBox *parent, Amount min_weight, Buffer *children,
                    Error *error) {
  if (!splitter->is_inverted) {
    split_node(splitter->flame, &parent->box, min_weight, children);
    return buffer_check(children, error);
  }
  PendingBox child;
  if (parent->box.depth && parent->box.weight >= min_weight &&
      find_only_child(splitter, parent, &child)) {
    if (!BUFFER_PUSH(children, child)) return FAIL_MEMORY(error);
  } else {
    if (!weigh_children(splitter, parent, error) ||
        !choose_children(splitter, parent, min_weight, children, error)) {
      return false;
    }
    distribute_members(splitter, parent, children);
  }
  return replace_members(splitter, parent, error);
}

bool splitter_enter(Splitter *splitter, PendingBox *box, ItemId item, Error *error) {
  if (!splitter->is_inverted) {
    *box = child_of_node(splitter->flame, &box->box, item);
    return true;
  }
  PendingBox child = {{.depth = box->box.depth + 1, .item = item}, box->first, box->first};
  splitter->moved.size = 0;
  for (size_t i = box->first; i < box->end; i++) {
    Member member;
    if (climb(splitter, box, i, &member) != item) continue;
    add_member(splitter->flame, member, &child.box);
    BUFFER_PUSH(&splitter->moved, member);
    child.end++;
  }
  bool ok = replace_members(splitter, box, error);
  *box = child;
  return ok;
}

void splitter_free(Splitter *splitter) {
  BUFFERS_FREE(&splitter->members, &splitter->moved, &splitter->items, &splitter->sizes,
               &splitter->child_index);
  amounts_free(&splitter->weights);
  amounts_free(&splitter->totals[NEW]);
  amounts_free(&splitter->totals[BASE]);
}
