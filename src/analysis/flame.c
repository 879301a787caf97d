// An inverted tree can be as large as all stacks written out in full, so the layout is lazy: a box
// is a group of call tree nodes, its members, and is split into children only if it is wide enough.
//
// Top-down, a box is simply one node. Inverted, its members are the nodes that have a self value
// and whose stacks end in the box's path. Each member has a cursor that climbs from the node
// towards the root.
#include "analysis/flame.h"

#include <stdlib.h>

enum { MAX_BOXES = 20000, MAX_LEVELS = 512, MAX_ANCESTORS = 64 };

typedef struct {
  NodeId origin;
  NodeId cursor;
  ItemId item;  // the item of `cursor`
} Member;

typedef struct {
  Box box;
  size_t first;  // a range of Layout.members
  size_t end;
} Group;

typedef struct {
  Flame *flame;
  const Selection *selection;
  Progress *progress;
  Buffer weights;   // Amount, by node: the weight of its subtree
  Buffer members;   // Member
  Buffer pending;   // a stack of Groups that are still to be laid out
  Buffer matches;   // bool, by item
  Buffer children;  // Group: the result of split()
} Layout;

static Amount self_weight(const Profile *profile, NodeId node) {
  return fabsl(profile_tally(profile, NEW, node).self) +
         fabsl(profile_tally(profile, BASE, node).self);
}

static bool weigh_nodes(Layout *layout, Error *error) {
  const Flame *flame = layout->flame;
  size_t count = call_tree_size(&flame->tree);
  if (!buffer_zero_extend(&layout->weights, count * sizeof(Amount))) return FAIL_MEMORY(error);
  Amount *weights = BUFFER_ITEMS(Amount, &layout->weights);
  for (NodeId id = (NodeId)count; id-- > 0;) {
    weights[id] += self_weight(&flame->profile, id);
    if (id) weights[call_tree_node(&flame->tree, id).parent] += weights[id];
  }
  return true;
}

static bool search(Layout *layout, Error *error) {
  Flame *flame = layout->flame;
  const Items *items = &flame->tree.items;
  if (!buffer_zero_extend(&layout->matches, items_count(items) + 1)) return FAIL_MEMORY(error);
  if (!selection_has(layout->selection, MATCH_SEARCH)) return true;
  bool *matches = BUFFER_ITEMS(bool, &layout->matches);
  for (ItemId item = 1; item <= items_count(items); item++) {
    Frame frame = item_frame(items, item);
    matches[item] = frame_matches(layout->selection, MATCH_SEARCH, &frame, error);
  }
  size_t open = 0;
  for (TreeStep step = {0}; call_tree_step(&flame->tree, &step);) {
    if (!matches[call_tree_node(&flame->tree, step.node).item]) continue;
    if (step.is_leaving) {
      open--;
    } else if (!open++) {
      flame->matched += profile_tally(&flame->profile, NEW, step.node).total;
    }
  }
  return !error_occurred(error);
}

static Group node_group(const Layout *layout, NodeId node) {
  const Flame *flame = layout->flame;
  return (Group){.box = {node,
                         call_tree_depth(&flame->tree, node),
                         call_tree_node(&flame->tree, node).item,
                         {profile_tally(&flame->profile, NEW, node),
                          profile_tally(&flame->profile, BASE, node)},
                         .weight = BUFFER_ITEMS(Amount, &layout->weights)[node]}};
}

static Group root_group(Layout *layout) {
  const Flame *flame = layout->flame;
  Group root = node_group(layout, 0);
  layout->members.size = 0;
  for (NodeId id = 1; layout->selection->invert && id < call_tree_size(&flame->tree); id++) {
    Member member = {.origin = id};
    if (self_weight(&flame->profile, id) != 0 || profile_tally(&flame->profile, NEW, id).count) {
      BUFFER_PUSH(&layout->members, member);
    }
  }
  root.end = BUFFER_COUNT(Member, &layout->members);
  return root;
}

static int compare_members(const void *left, const void *right) {
  const Member *a = left;
  const Member *b = right;
  if (a->item != b->item) return a->item < b->item ? -1 : 1;
  return (a->origin > b->origin) - (a->origin < b->origin);
}

// Moves each cursor one frame towards the root, and sorts the members by their new item.
static void climb(Layout *layout, const Group *group) {
  const CallTree *tree = &layout->flame->tree;
  Member *members = BUFFER_ITEMS(Member, &layout->members);
  bool have_same_item = true;
  for (size_t i = group->first; i < group->end; i++) {
    Member *member = &members[i];
    member->cursor =
        group->box.depth ? call_tree_node(tree, member->cursor).parent : member->origin;
    member->item = call_tree_node(tree, member->cursor).item;
    have_same_item &= member->item == members[group->first].item;
  }
  if (!have_same_item) {
    qsort(members + group->first, group->end - group->first, sizeof *members, compare_members);
  }
}

static void add_member(const Layout *layout, const Member *member, Box *box) {
  const Flame *flame = layout->flame;
  bool ends_here = !call_tree_node(&flame->tree, member->cursor).parent;
  box->weight += self_weight(&flame->profile, member->origin);
  for (int side = 0; side < flame->profile.side_count; side++) {
    Tally tally = profile_tally(&flame->profile, side, member->origin);
    box->sides[side].total += tally.self;
    box->sides[side].count += tally.count;
    if (ends_here) box->sides[side].self += tally.self;
  }
}

// Replaces `layout->children` with the group's children.
static void split(Layout *layout, const Group *group) {
  const CallTree *tree = &layout->flame->tree;
  layout->children.size = 0;
  if (!layout->selection->invert) {
    for (NodeId id = call_tree_first_child(tree, group->box.node); id;
         id = call_tree_next_sibling(tree, id)) {
      Group child = node_group(layout, id);
      if (child.box.weight != 0) BUFFER_PUSH(&layout->children, child);
    }
    return;
  }
  climb(layout, group);
  const Member *members = BUFFER_ITEMS(Member, &layout->members);
  for (size_t i = group->first; i < group->end;) {
    Group child = {{members[i].origin, group->box.depth + 1, .item = members[i].item}, .first = i};
    for (; i < group->end && members[i].item == child.box.item; i++) {
      add_member(layout, &members[i], &child.box);
    }
    child.end = i;
    if (child.box.item && child.box.weight != 0) BUFFER_PUSH(&layout->children, child);
  }
}

static void add_box(Layout *layout, Box box) {
  box.matches = BUFFER_ITEMS(bool, &layout->matches)[box.item];
  BUFFER_PUSH(&layout->flame->boxes, box);
}

// Fills `path` with the ItemIds from the root to the zoomed box.
static bool find_zoom_path(const Layout *layout, Buffer *path, Error *error) {
  const CallTree *tree = &layout->flame->tree;
  Text zoom = buffer_text(&layout->selection->zoom);
  if (!zoom.size) return true;
  const char *dot = memchr(zoom.data, '.', zoom.size);
  int64_t node;
  int64_t depth;
  if (!dot || !text_to_int64(text_between(zoom.data, dot), &node) ||
      !text_to_int64(text_between(dot + 1, zoom.data + zoom.size), &depth) ||
      (uint64_t)node >= call_tree_size(tree) ||
      (uint64_t)depth > call_tree_depth(tree, (NodeId)node)) {
    return FAIL(error, ERROR_NOT_FOUND, "zoom is not the id of a box in this flame graph");
  }
  if (!call_tree_path(tree, (NodeId)node, layout->selection->invert, path, error)) return false;
  path->size = (size_t)depth * sizeof(ItemId);
  return true;
}

// Adds boxes for the ancestors of the zoomed box, and sets `group` to the zoomed one.
static bool zoom_in(Layout *layout, const Buffer *path, Group *group, Error *error) {
  *group = root_group(layout);
  size_t length = BUFFER_COUNT(ItemId, path);
  for (size_t depth = 0; depth < length; depth++) {
    if (!depth || length - depth < MAX_ANCESTORS) add_box(layout, group->box);
    split(layout, group);
    const Group *child = BUFFER_ITEMS(Group, &layout->children);
    size_t left = BUFFER_COUNT(Group, &layout->children);
    for (; left && child->box.item != BUFFER_ITEMS(ItemId, path)[depth]; left--) child++;
    if (!left) return FAIL(error, ERROR_NOT_FOUND, "zoom names a box that has no value here");
    *group = *child;
    if (!progress_update(layout->progress, 0, error)) return false;
  }
  layout->flame->zoomed = BUFFER_COUNT(Box, &layout->flame->boxes);
  return true;
}

static int lightest_first(const void *left, const void *right) {
  const Box *a = &((const Group *)left)->box;
  const Box *b = &((const Group *)right)->box;
  if (a->weight != b->weight) return a->weight < b->weight ? -1 : 1;
  return (a->item < b->item) - (a->item > b->item);
}

// Adds the group's box. Children of at least `min_weight` are queued, and the others are folded.
static void lay_out_group(Layout *layout, Group group, Amount min_weight) {
  split(layout, &group);
  size_t first_queued = BUFFER_COUNT(Group, &layout->pending);
  for (size_t i = 0; i < BUFFER_COUNT(Group, &layout->children); i++) {
    const Group *child = BUFFER_ITEMS(Group, &layout->children) + i;
    if (child->box.weight >= min_weight) {
      BUFFER_PUSH(&layout->pending, *child);
      continue;
    }
    group.box.folded[NEW] += child->box.sides[NEW].total;
    group.box.folded[BASE] += child->box.sides[BASE].total;
    group.box.folded_weight += child->box.weight;
    group.box.folded_count++;
  }
  size_t queued = BUFFER_COUNT(Group, &layout->pending) - first_queued;
  if (queued) {
    qsort(BUFFER_ITEMS(Group, &layout->pending) + first_queued, queued, sizeof(Group),
          lightest_first);
  }
  add_box(layout, group.box);
}

// Stops at MAX_BOXES, leaving groups in `pending`. The caller then retries at half the width.
static bool lay_out(Layout *layout, const Buffer *path, int64_t width, Error *error) {
  Buffer *boxes = &layout->flame->boxes;
  Group zoomed;
  boxes->size = layout->pending.size = 0;
  if (!zoom_in(layout, path, &zoomed, error)) return false;
  BUFFER_PUSH(&layout->pending, zoomed);
  while (layout->pending.size && BUFFER_COUNT(Box, boxes) < MAX_BOXES &&
         progress_update(layout->progress, 0, error)) {
    Group group = *BUFFER_LAST(Group, &layout->pending);
    layout->pending.size -= sizeof group;
    bool is_deepest = group.box.depth - zoomed.box.depth == MAX_LEVELS - 1;
    lay_out_group(layout, group, is_deepest ? INFINITY : zoomed.box.weight / (Amount)width);
  }
  return buffer_check(boxes, error) && buffer_check(&layout->members, error) &&
         buffer_check(&layout->pending, error) && buffer_check(&layout->children, error) &&
         !error_occurred(error);
}

bool flame_build(Flame *flame, const AnalysisRequest *analysis, Error *error) {
  const Selection *selection = analysis->selection;
  *flame = (Flame){.tree = profile_tree(analysis, selection->by)};
  Layout layout = {.flame = flame, .selection = selection, .progress = analysis->progress};
  Buffer path = {0};
  Budget budget;
  budget_begin(&budget, BUDGET_QUERY);
  bool ok = profile_build(&flame->profile, analysis, NO_TEXT, &flame->tree, error) &&
            profile_check_stacks(&flame->profile, error) && weigh_nodes(&layout, error) &&
            search(&layout, error) && find_zoom_path(&layout, &path, error);
  for (int64_t width = selection->width; ok; width /= 2) {
    ok = lay_out(&layout, &path, width, error);
    if (!layout.pending.size) break;
  }
  BUFFERS_FREE(&path, &layout.weights, &layout.members, &layout.pending, &layout.matches,
               &layout.children);
  return budget_end(&budget, error) && ok;
}

void flame_free(Flame *flame) {
  profile_free(&flame->profile);
  call_tree_free(&flame->tree);
  buffer_free(&flame->boxes);
}
