// An inverted tree can be as large as all stacks spelled out, so neither kind is built whole.
// A box is a group of members, nodes of the call tree, and is split only if it is wide enough.
// Top-down, a box's one member is its own node. Inverted, the members are the nodes with a value of
// their own whose stacks end in the box's path, each with a cursor that climbs towards the root.
#include "analysis/flame.h"

#include <stdlib.h>

enum { MAX_BOXES = 20000, MAX_LEVELS = 512, MAX_ANCESTORS = 64 };

typedef struct {
  NodeId origin;
  NodeId cursor;
  ItemId item;  // the cursor's
} Member;

typedef struct {
  Box box;
  size_t first;  // in `members`
  size_t end;
} Group;

typedef struct {
  Flame *flame;
  const Selection *selection;
  Progress *progress;
  Buffer weights;  // Amount, by node: with all below it
  Buffer members;  // Member
  Buffer waiting;  // Group: the next to be drawn last
  Buffer matches;  // bool, by item
  Buffer children;
} Painter;

static Amount own_weight(const Profile *profile, NodeId node) {
  return fabsl(profile_tally(profile, NEW, node).self) +
         fabsl(profile_tally(profile, BASE, node).self);
}

static bool weigh_nodes(Painter *painter, Error *error) {
  const Flame *flame = painter->flame;
  size_t count = call_tree_size(&flame->tree);
  if (!buffer_zero_extend(&painter->weights, count * sizeof(Amount))) return FAIL_MEMORY(error);
  Amount *weights = BUFFER_ITEMS(Amount, &painter->weights);
  for (NodeId id = (NodeId)count; id-- > 0;) {
    weights[id] += own_weight(&flame->profile, id);
    if (id) weights[call_tree_node(&flame->tree, id).parent] += weights[id];
  }
  return true;
}

static bool search(Painter *painter, Error *error) {
  Flame *flame = painter->flame;
  const Items *items = &flame->tree.items;
  if (!buffer_zero_extend(&painter->matches, items_count(items) + 1)) return FAIL_MEMORY(error);
  if (!selection_has(painter->selection, MATCH_SEARCH)) return true;
  bool *matches = BUFFER_ITEMS(bool, &painter->matches);
  for (ItemId item = 1; item <= items_count(items); item++) {
    Frame frame = item_frame(items, item);
    matches[item] = frame_matches(painter->selection, MATCH_SEARCH, &frame, error);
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

static Group node_group(const Painter *painter, NodeId node) {
  const Flame *flame = painter->flame;
  return (Group){.box = {node,
                         call_tree_depth(&flame->tree, node),
                         call_tree_node(&flame->tree, node).item,
                         {profile_tally(&flame->profile, NEW, node),
                          profile_tally(&flame->profile, BASE, node)},
                         .weight = BUFFER_ITEMS(Amount, &painter->weights)[node]}};
}

static Group root_group(Painter *painter) {
  const Flame *flame = painter->flame;
  Group root = node_group(painter, 0);
  painter->members.size = 0;
  for (NodeId id = 1; painter->selection->invert && id < call_tree_size(&flame->tree); id++) {
    Member member = {.origin = id};
    if (own_weight(&flame->profile, id) != 0 || profile_tally(&flame->profile, NEW, id).count) {
      BUFFER_PUSH(&painter->members, member);
    }
  }
  root.end = BUFFER_COUNT(Member, &painter->members);
  return root;
}

static int compare_members(const void *left, const void *right) {
  const Member *a = left;
  const Member *b = right;
  if (a->item != b->item) return a->item < b->item ? -1 : 1;
  return (a->origin > b->origin) - (a->origin < b->origin);
}

// Moves each member one frame towards the root, and brings those together that are then alike.
static void climb(Painter *painter, const Group *group) {
  const CallTree *tree = &painter->flame->tree;
  Member *members = BUFFER_ITEMS(Member, &painter->members);
  bool are_alike = true;
  for (size_t i = group->first; i < group->end; i++) {
    Member *member = &members[i];
    member->cursor =
        group->box.depth ? call_tree_node(tree, member->cursor).parent : member->origin;
    member->item = call_tree_node(tree, member->cursor).item;
    are_alike &= member->item == members[group->first].item;
  }
  if (!are_alike) {
    qsort(members + group->first, group->end - group->first, sizeof *members, compare_members);
  }
}

static void add_member(const Painter *painter, const Member *member, Box *box) {
  const Flame *flame = painter->flame;
  bool ends_here = !call_tree_node(&flame->tree, member->cursor).parent;
  box->weight += own_weight(&flame->profile, member->origin);
  for (int side = 0; side < flame->profile.side_count; side++) {
    Tally tally = profile_tally(&flame->profile, side, member->origin);
    box->sides[side].total += tally.self;
    box->sides[side].count += tally.count;
    if (ends_here) box->sides[side].self += tally.self;
  }
}

// Replaces `painter->children` with the group's.
static void split(Painter *painter, const Group *group) {
  const CallTree *tree = &painter->flame->tree;
  painter->children.size = 0;
  if (!painter->selection->invert) {
    for (NodeId id = call_tree_first_child(tree, group->box.node); id;
         id = call_tree_next_sibling(tree, id)) {
      Group child = node_group(painter, id);
      if (child.box.weight != 0) BUFFER_PUSH(&painter->children, child);
    }
    return;
  }
  climb(painter, group);
  const Member *members = BUFFER_ITEMS(Member, &painter->members);
  for (size_t i = group->first; i < group->end;) {
    Group child = {{members[i].origin, group->box.depth + 1, .item = members[i].item}, .first = i};
    for (; i < group->end && members[i].item == child.box.item; i++) {
      add_member(painter, &members[i], &child.box);
    }
    child.end = i;
    if (child.box.item && child.box.weight != 0) BUFFER_PUSH(&painter->children, child);
  }
}

static void add_box(Painter *painter, Box box) {
  box.matches = BUFFER_ITEMS(bool, &painter->matches)[box.item];
  BUFFER_PUSH(&painter->flame->boxes, box);
}

// The items on the way from the root to the zoomed box.
static bool find_zoom_path(const Painter *painter, Buffer *path, Error *error) {
  const CallTree *tree = &painter->flame->tree;
  Text zoom = buffer_text(&painter->selection->zoom);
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
  if (!call_tree_path(tree, (NodeId)node, painter->selection->invert, path, error)) return false;
  path->size = (size_t)depth * sizeof(ItemId);
  return true;
}

// Adds the ancestors of the zoomed box, and gives its group.
static bool zoom_in(Painter *painter, const Buffer *path, Group *group, Error *error) {
  *group = root_group(painter);
  size_t length = BUFFER_COUNT(ItemId, path);
  for (size_t depth = 0; depth < length; depth++) {
    if (!depth || length - depth < MAX_ANCESTORS) add_box(painter, group->box);
    split(painter, group);
    const Group *child = BUFFER_ITEMS(Group, &painter->children);
    size_t left = BUFFER_COUNT(Group, &painter->children);
    for (; left && child->box.item != BUFFER_ITEMS(ItemId, path)[depth]; left--) child++;
    if (!left) return FAIL(error, ERROR_NOT_FOUND, "zoom names a box that has no value here");
    *group = *child;
    if (!progress_update(painter->progress, 0, error)) return false;
  }
  painter->flame->zoomed = BUFFER_COUNT(Box, &painter->flame->boxes);
  return true;
}

static int lightest_first(const void *left, const void *right) {
  const Box *a = &((const Group *)left)->box;
  const Box *b = &((const Group *)right)->box;
  if (a->weight != b->weight) return a->weight < b->weight ? -1 : 1;
  return (a->item < b->item) - (a->item > b->item);
}

// Queues the group's children that are at least `narrowest` wide, and folds the others.
static void paint_group(Painter *painter, Group group, Amount narrowest) {
  split(painter, &group);
  size_t first_queued = BUFFER_COUNT(Group, &painter->waiting);
  for (size_t i = 0; i < BUFFER_COUNT(Group, &painter->children); i++) {
    const Group *child = BUFFER_ITEMS(Group, &painter->children) + i;
    if (child->box.weight >= narrowest) {
      BUFFER_PUSH(&painter->waiting, *child);
      continue;
    }
    group.box.folded[NEW] += child->box.sides[NEW].total;
    group.box.folded[BASE] += child->box.sides[BASE].total;
    group.box.folded_weight += child->box.weight;
    group.box.folded_count++;
  }
  size_t queued = BUFFER_COUNT(Group, &painter->waiting) - first_queued;
  if (queued) {
    qsort(BUFFER_ITEMS(Group, &painter->waiting) + first_queued, queued, sizeof(Group),
          lightest_first);
  }
  add_box(painter, group.box);
}

// Stops early if the boxes become too many.
static bool paint(Painter *painter, const Buffer *path, int64_t width, Error *error) {
  Buffer *boxes = &painter->flame->boxes;
  Group zoomed;
  boxes->size = painter->waiting.size = 0;
  if (!zoom_in(painter, path, &zoomed, error)) return false;
  BUFFER_PUSH(&painter->waiting, zoomed);
  while (painter->waiting.size && BUFFER_COUNT(Box, boxes) < MAX_BOXES &&
         progress_update(painter->progress, 0, error)) {
    Group group = *BUFFER_LAST(Group, &painter->waiting);
    painter->waiting.size -= sizeof group;
    bool is_deepest = group.box.depth - zoomed.box.depth == MAX_LEVELS - 1;
    paint_group(painter, group, is_deepest ? INFINITY : zoomed.box.weight / (Amount)width);
  }
  return buffer_check(boxes, error) && buffer_check(&painter->members, error) &&
         buffer_check(&painter->waiting, error) && buffer_check(&painter->children, error) &&
         !error_occurred(error);
}

bool flame_build(Flame *flame, const AnalysisRequest *analysis, Error *error) {
  const Selection *selection = analysis->selection;
  *flame = (Flame){.tree = profile_tree(analysis, selection->by)};
  Painter painter = {.flame = flame, .selection = selection, .progress = analysis->progress};
  Buffer path = {0};
  Budget budget;
  budget_begin(&budget, BUDGET_QUERY);
  bool ok = profile_build(&flame->profile, analysis, NO_TEXT, &flame->tree, error) &&
            profile_check_stacks(&flame->profile, error) && weigh_nodes(&painter, error) &&
            search(&painter, error) && find_zoom_path(&painter, &path, error);
  for (int64_t width = selection->width; ok; width /= 2) {
    ok = paint(&painter, &path, width, error);
    if (!painter.waiting.size) break;
  }
  BUFFERS_FREE(&path, &painter.weights, &painter.members, &painter.waiting, &painter.matches,
               &painter.children);
  return budget_end(&budget, error) && ok;
}

void flame_free(Flame *flame) {
  profile_free(&flame->profile);
  call_tree_free(&flame->tree);
  buffer_free(&flame->boxes);
}
