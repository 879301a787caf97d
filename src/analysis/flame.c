#include "analysis/flame.h"

#include <stdlib.h>

#include "analysis/flame_split.h"

enum { MAX_BOXES = 20000, MAX_LEVELS = 512, MAX_ANCESTORS = 64 };

typedef struct {
  Flame *flame;
  const Selection *selection;
  Progress *progress;
  Splitter splitter;
  Buffer zoom_path;  // ItemId, from the root to the zoomed box
  Buffer pending;    // a stack of PendingBoxes that are still to be laid out
  Buffer matches;    // bool, by item; empty without a search
} Layout;

static bool has_negative_value(const Amounts *values) {
  for (size_t at = 0; at < values->count; at++) {
    if (amounts_get(values, at) < 0) return true;
  }
  return false;
}

static bool weigh_nodes(Flame *flame, Error *error) {
  const Side *sides = flame->profile.sides;
  flame->weights = &sides[NEW].tallies;
  if (flame->profile.side_count == 1 && !has_negative_value(&sides[NEW].tallies.self)) return true;
  flame->weights = &flame->absolute_values;
  for (NodeId id = 0; id < call_tree_size(&flame->tree); id++) {
    amounts_set(&flame->absolute_values.self, id,
                fabsl(amounts_get(&sides[NEW].tallies.self, id)) +
                    fabsl(amounts_get(&sides[BASE].tallies.self, id)));
  }
  return call_tree_sum_totals(&flame->tree, &flame->absolute_values, error);
}

// Returns a box of the node's item. An inverted one is reached from a stack through the node.
static Box box_for_node(const Layout *layout, NodeId node) {
  const CallTree *tree = &layout->flame->tree;
  const Tallies *weights = layout->flame->weights;
  Box box = {.node = node, .depth = 1};
  if (!layout->selection->invert) {
    while ((node = call_tree_node(tree, node).parent)) box.depth++;
    return box;
  }
  for (;; box.depth++) {
    NodeId heaviest = 0;
    Amount weight = amounts_get(&weights->self, box.node);
    for (NodeId id = call_tree_first_child(tree, box.node); id;
         id = call_tree_next_sibling(tree, id)) {
      if (amounts_get(&weights->total, id) <= weight) continue;
      heaviest = id;
      weight = amounts_get(&weights->total, id);
    }
    if (!heaviest) return box;
    box.node = heaviest;
  }
}

static bool search(Layout *layout, Error *error) {
  Flame *flame = layout->flame;
  const Items *items = &flame->tree.items;
  flame->matched[NEW] = flame->matched[BASE] = 0;
  flame->match = (Box){0};
  if (!selection_has(layout->selection, MATCH_SEARCH)) return true;
  if (!buffer_zero_extend(&layout->matches, items_count(items) + 1)) return FAIL_MEMORY(error);
  if (!call_tree_link(&flame->tree, error)) return false;
  bool *matches = BUFFER_ITEMS(bool, &layout->matches);
  for (ItemId item = 1; item <= items_count(items); item++) {
    matches[item] = item_matches_search(items, item, layout->selection, error);
  }
  NodeId heaviest = 0;
  Amount weight = 0;
  for (TreeStep step = {0}; call_tree_step(&flame->tree, &step);) {
    if (step.is_leaving || !matches[call_tree_node(&flame->tree, step.node).item]) continue;
    for (int side = 0; side < flame->profile.side_count; side++) {
      flame->matched[side] += amounts_get(&flame->profile.sides[side].tallies.total, step.node);
    }
    if (amounts_get(&flame->weights->total, step.node) > weight) {
      heaviest = step.node;
      weight = amounts_get(&flame->weights->total, heaviest);
    }
    step.is_leaving = true;  // its total includes the matches among its callees
  }
  if (heaviest) flame->match = box_for_node(layout, heaviest);
  return !error_occurred(error);
}

static bool add_box(Layout *layout, Box box, Error *error) {
  box.matches = layout->matches.size && BUFFER_ITEMS(bool, &layout->matches)[box.item];
  return BUFFER_PUSH(&layout->flame->boxes, box) || FAIL_MEMORY(error);
}

static bool fail_unknown_zoom(Error *error) {
  return FAIL(error, ERROR_NOT_FOUND, "zoom is not the id of a box in this flame graph");
}

static bool find_zoom_path(Layout *layout, Error *error) {
  const CallTree *tree = &layout->flame->tree;
  Buffer *path = &layout->zoom_path;
  Text zoom = buffer_text(&layout->selection->zoom);
  if (!zoom.size) return true;
  const char *dot = memchr(zoom.data, '.', zoom.size);
  int64_t node;
  int64_t depth;
  if (!dot || !text_to_int64(text_between(zoom.data, dot), &node) ||
      !text_to_int64(text_between(dot + 1, zoom.data + zoom.size), &depth) ||
      (uint64_t)node >= call_tree_size(tree)) {
    return fail_unknown_zoom(error);
  }
  if (!call_tree_path(tree, (NodeId)node, layout->selection->invert, path, error)) return false;
  if ((uint64_t)depth > BUFFER_COUNT(ItemId, path)) return fail_unknown_zoom(error);
  path->size = (size_t)depth * sizeof(ItemId);
  return true;
}

// Adds boxes for the ancestors of the zoomed box, and sets `zoomed` to that one.
static bool zoom_in(Layout *layout, PendingBox *zoomed, Error *error) {
  *zoomed = splitter_root(&layout->splitter);
  size_t length = BUFFER_COUNT(ItemId, &layout->zoom_path);
  for (size_t depth = 0; depth < length; depth++) {
    bool is_shown = !depth || length - depth < MAX_ANCESTORS;
    ItemId item = BUFFER_ITEMS(ItemId, &layout->zoom_path)[depth];
    if ((is_shown && !add_box(layout, zoomed->box, error)) ||
        !splitter_enter(&layout->splitter, zoomed, item, error) ||
        !progress_update(layout->progress, 0, error)) {
      return false;
    }
    if (zoomed->box.weight == 0) {
      return FAIL(error, ERROR_NOT_FOUND, "zoom names a box that has no value here");
    }
  }
  layout->flame->zoomed = BUFFER_COUNT(Box, &layout->flame->boxes);
  return true;
}

static int lightest_first(const void *left, const void *right) {
  const Box *a = &((const PendingBox *)left)->box;
  const Box *b = &((const PendingBox *)right)->box;
  if (a->weight != b->weight) return a->weight < b->weight ? -1 : 1;
  return (a->item < b->item) - (a->item > b->item);
}

// Adds a box. Its children of at least `min_weight` are queued, and the others are folded.
static bool lay_out_box(Layout *layout, PendingBox parent, Amount min_weight, Error *error) {
  Buffer *pending = &layout->pending;
  size_t first_queued = BUFFER_COUNT(PendingBox, pending);
  if (!splitter_split(&layout->splitter, &parent, min_weight, pending, error)) return false;
  size_t queued = BUFFER_COUNT(PendingBox, pending) - first_queued;
  if (queued) {
    qsort(BUFFER_ITEMS(PendingBox, pending) + first_queued, queued, sizeof parent, lightest_first);
  }
  return add_box(layout, parent.box, error);
}

// Stops at MAX_BOXES, leaving boxes in `pending`. The caller then retries at half the width.
static bool lay_out_at_width(Layout *layout, int64_t width, Error *error) {
  Buffer *boxes = &layout->flame->boxes;
  PendingBox zoomed;
  boxes->size = layout->pending.size = 0;
  bool ok = zoom_in(layout, &zoomed, error) &&
            (BUFFER_PUSH(&layout->pending, zoomed) || FAIL_MEMORY(error));
  while (ok && layout->pending.size && BUFFER_COUNT(Box, boxes) < MAX_BOXES) {
    PendingBox next = *BUFFER_LAST(PendingBox, &layout->pending);
    layout->pending.size -= sizeof next;
    bool is_deepest = next.box.depth - zoomed.box.depth == MAX_LEVELS - 1;
    Amount min_weight = is_deepest ? INFINITY : zoomed.box.weight / (Amount)width;
    ok =
        lay_out_box(layout, next, min_weight, error) && progress_update(layout->progress, 0, error);
  }
  return ok;
}

static bool lay_out(Flame *flame, const AnalysisRequest *analysis, Error *error) {
  const Selection *selection = analysis->selection;
  Layout layout = {flame, selection, analysis->progress,
                   .splitter = {flame, .is_inverted = selection->invert}};
  bool ok = (selection->invert || call_tree_link(&flame->tree, error)) && search(&layout, error) &&
            find_zoom_path(&layout, error);
  for (int64_t width = selection->width; ok; width /= 2) {
    ok = lay_out_at_width(&layout, width, error);
    if (!layout.pending.size) break;
  }
  splitter_free(&layout.splitter);
  BUFFERS_FREE(&layout.zoom_path, &layout.pending, &layout.matches);
  return ok;
}

bool flame_build(Flame *flame, const AnalysisRequest *analysis, Error *error) {
  *flame = (Flame){.tree = profile_tree(analysis, analysis->selection->by),
                   .is_built_inverted = analysis->selection->invert};
  Budget budget;
  budget_begin(&budget, BUDGET_QUERY);
  budget_admit(analysis->progress);
  bool ok = profile_build_estimating(&flame->profile, analysis, &flame->tree, error);
  profile_detach(&flame->profile);
  ok = ok && weigh_nodes(flame, error) && lay_out(flame, analysis, error);
  return budget_end(&budget, error) && ok;
}

bool flame_lay_out_again(Flame *flame, const AnalysisRequest *analysis, Error *error) {
  Budget budget;
  budget_begin(&budget, BUDGET_QUERY);
  budget_admit(analysis->progress);
  bool ok = lay_out(flame, analysis, error);
  return budget_end(&budget, error) && ok;
}

void flame_free(Flame *flame) {
  profile_free(&flame->profile);
  call_tree_free(&flame->tree);
  tallies_free(&flame->absolute_values);
  buffer_free(&flame->boxes);
}
