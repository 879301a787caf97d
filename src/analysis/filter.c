#include "analysis/filter.h"

#include "store/tracefile/column_codec.h"
#include "store/tracefile/packed_page.h"

typedef struct {
  const Selection *selection;
  CallTree *tree;
  StackMappings *mappings;
  FrameMatches matches;
  bool copies_stacks;  // each stack becomes a new node, so nodes need not be looked up
  uint32_t all_focus;  // a bit for each focus pattern
  Buffer focus;        // an id array, by stack: the bits of the patterns that it matches
  Buffer functions;    // an id array, by stack: the function of `unpruned`, to collapse recursion
} StackFilter;

// The stored stacks are distinct, so they stay distinct if every frame shows as an item of its own.
static bool keeps_stacks_distinct(const StackFilter *filter) {
  const Buffer *frames = &filter->matches.frames;
  for (size_t i = 0; i < BUFFER_COUNT(FrameMatch, frames); i++) {
    FrameMatch frame = BUFFER_ITEMS(FrameMatch, frames)[i];
    if (frame.item != i + 1 || !frame.starts_showing) return false;
  }
  return !filter->selection->collapse_recursion;
}

static inline NodeId add_node(StackFilter *filter, size_t stack, Node node, Error *error) {
  CallTree *tree = filter->tree;
  if (filter->copies_stacks) return call_tree_append(tree, node, error);
  // An earlier pass, for another metric or kind of track, may have copied the stacks.
  Node copy = call_tree_node(tree, stack < call_tree_size(tree) ? (NodeId)stack : 0);
  return copy.parent == node.parent && copy.item == node.item ? (NodeId)stack
                                                              : call_tree_child(tree, node, error);
}

// Returns the node for a shown frame under `caller`. A frame that repeats the function before it
// is not visible, but its line replaces that frame's.
static NodeId add_unless_recursive(StackFilter *filter, size_t stack, NodeId caller,
                                   size_t frame_index, bool *is_visible, Error *error) {
  const FrameMatch *frame = BUFFER_ITEMS(FrameMatch, &filter->matches.frames) + frame_index;
  uint32_t function = id_array_get(&filter->matches.functions, frame_index);
  Node last = call_tree_node(filter->tree, caller);
  bool recurs = last.item &&
                (last.item == frame->item || id_array_get(&filter->functions, stack) == function);
  id_array_set(&filter->functions, stack, function);
  *is_visible = !recurs;
  if (recurs && !frame->has_line) return caller;
  return call_tree_child(filter->tree, (Node){recurs ? last.parent : caller, frame->item}, error);
}

static inline void store_mapping(StackMappings *mappings, size_t stack, StackMapping mapping) {
  BUFFER_ITEMS(NodeId, &mappings->unpruned)[stack] = mapping.unpruned;
  if (mapping.is_pruned || mapping.ends_in_other_category)
    id_array_set(&mappings->nodes, stack, mapping.node);
  BUFFER_ITEMS(uint8_t, &mappings->flags)
  [stack] = (uint8_t)(mapping.is_kept * STACK_KEPT | mapping.is_omitted * STACK_OMITTED |
                      mapping.is_visible * STACK_VISIBLE | mapping.is_ignored * STACK_IGNORED |
                      mapping.is_pruned * STACK_PRUNED |
                      mapping.ends_in_other_category * STACK_OTHER_CATEGORY);
}

// Returns the node that is charged when `caller` calls a frame of another category.
static NodeId add_other_categories(CallTree *tree, NodeId caller, Error *error) {
  if (!caller || tree->items.by == GROUP_BY_FRAME) return caller;
  return call_tree_child(tree, (Node){caller, items_add_other_categories(&tree->items, error)},
                         error);
}

// Derives a stack's mapping from its parent's and its leaf frame.
static inline void map_stack(StackFilter *filter, size_t stack, size_t parent, size_t frame_index,
                             Error *error) {
  const FrameMatch *frame = BUFFER_ITEMS(FrameMatch, &filter->matches.frames) + frame_index;
  StackMapping mapping = stack_mapping(filter->mappings, (int64_t)parent);
  bool is_past_start = mapping.unpruned || mapping.ends_in_other_category || frame->starts_showing;
  bool is_shown = frame->item && is_past_start;
  bool is_other = frame->is_of_other_category && is_past_start;
  bool is_visible = is_shown;
  if (filter->selection->collapse_recursion) {
    id_array_set(&filter->functions, stack, id_array_get(&filter->functions, parent));
    if (is_shown) {
      mapping.unpruned =
          add_unless_recursive(filter, stack, mapping.unpruned, frame_index, &is_visible, error);
    }
  } else if (is_shown) {
    mapping.unpruned = add_node(filter, stack, (Node){mapping.unpruned, frame->item}, error);
  }
  uint32_t focus =
      id_array_get(&filter->focus, parent) | id_array_get(&filter->matches.focus, frame_index);
  if (focus) id_array_set(&filter->focus, stack, focus);
  bool prunes = (is_shown || is_other) && frame->prunes;
  if (is_shown || is_other) mapping.ends_in_other_category = is_other;
  mapping.is_visible = is_visible;
  mapping.is_omitted = frame->is_omitted && (!parent || mapping.is_omitted);
  mapping.is_ignored |= frame->ignores;
  mapping.is_pruned |= prunes;
  if (prunes || !mapping.is_pruned) {
    mapping.node = mapping.ends_in_other_category
                       ? add_other_categories(filter->tree, mapping.unpruned, error)
                       : mapping.unpruned;
  }
  mapping.is_kept =
      mapping.node && !mapping.is_omitted && !mapping.is_ignored && focus == filter->all_focus;
  store_mapping(filter->mappings, stack, mapping);
}

static bool extend_mappings(StackMappings *mappings, size_t count, Error *error) {
  if (!mappings->is_identity && (!buffer_zero_extend(&mappings->unpruned, count * sizeof(NodeId)) ||
                                 !buffer_zero_extend(&mappings->flags, count))) {
    return FAIL_MEMORY(error);
  }
  mappings->count = count;
  return true;
}

static bool check_filter(const StackFilter *filter, Error *error) {
  return buffer_check(&filter->focus, error) && buffer_check(&filter->functions, error) &&
         buffer_check(&filter->mappings->nodes, error) && !error_occurred(error);
}

static bool map_page(StackFilter *filter, PackedPage *page, Error *error) {
  const int64_t *parents = packed_integers(page, COLUMN_OF(stacks, parent_id), error);
  const int64_t *frames = packed_integers(page, COLUMN_OF(stacks, frame_id), error);
  size_t first = page->first_row + 1;
  if (!parents || !frames || !extend_mappings(filter->mappings, first + page->count, error)) {
    return false;
  }
  size_t frame_count = BUFFER_COUNT(FrameMatch, &filter->matches.frames);
  for (size_t row = 0; row < page->count && !error_occurred(error); row++) {
    size_t parent = (size_t)parents[row];
    size_t frame_index = (size_t)frames[row] - 1;
    if (parent >= first + row || frame_index >= frame_count) {
      return FAIL_DAMAGED(error, "a stack names a frame or parent that is missing");
    }
    if (filter->mappings->is_identity) {
      call_tree_append(filter->tree, (Node){(NodeId)parent, (ItemId)frames[row]}, error);
    } else {
      map_stack(filter, first + row, parent, frame_index, error);
    }
  }
  return check_filter(filter, error);
}

// An event without a stack matches no pattern, and has no frame to show.
static bool keeps_stackless(const Selection *selection) {
  return !selection_has(selection, MATCH_FOCUS) && !selection_has(selection, MATCH_HIDE) &&
         !selection_has(selection, MATCH_HIDE_WITHOUT_LINE) &&
         !selection_has(selection, MATCH_SHOW) && !selection_has(selection, MATCH_SHOW_FROM) &&
         !selection_has(selection, MATCH_CATEGORY);
}

static StackFilter stack_filter(const Selection *selection, CallTree *tree,
                                StackMappings *mappings) {
  size_t focus_count = selection_count(selection, MATCH_FOCUS);
  return (StackFilter){selection, tree, mappings,
                       .all_focus = (uint32_t)((1ULL << focus_count) - 1)};
}

static void stack_filter_free(StackFilter *filter) {
  call_tree_seal(filter->tree);
  frame_matches_free(&filter->matches);
  BUFFERS_FREE(&filter->focus, &filter->functions);
}

bool filter_stacks(const Scope *scope, Omission omission, CallTree *tree, StackMappings *mappings,
                   Error *error) {
  const Selection *selection = scope->selection;
  StackFilter filter = stack_filter(selection, tree, mappings);
  bool ok = frame_matches_find(&filter.matches, scope, omission, &tree->items, error);
  filter.copies_stacks = call_tree_size(tree) == 1 && keeps_stacks_distinct(&filter);
  mappings->is_identity = filter.copies_stacks && !selection_filters_frames(selection);
  ok = ok && extend_mappings(mappings, 1, error);
  if (ok && !mappings->is_identity) {
    store_mapping(mappings, 0, (StackMapping){.is_kept = keeps_stackless(selection)});
  }
  PackedPage page = packed_page(scope->trace->packed, TABLE_stacks);
  while (ok && packed_page_next(&page)) {
    ok = map_page(&filter, &page, error) && progress_update(scope->progress, 0, error);
  }
  packed_page_free(&page);
  stack_filter_free(&filter);
  return ok;
}

// Adds a last frame for an estimate's placeholder, which matches no pattern.
static bool add_placeholder(StackFilter *filter, Error *error) {
  const Selection *selection = filter->selection;
  Frame frame = {.name = TEXT("(other calls)")};
  FrameMatch match = {.starts_showing = !selection_has(selection, MATCH_SHOW_FROM)};
  if (!selection_has(selection, MATCH_SHOW) && !selection_has(selection, MATCH_CATEGORY)) {
    match.item = items_add(&filter->tree->items, &frame, frame.name, 0, error);
  }
  return (BUFFER_PUSH(&filter->matches.frames, match) || FAIL_MEMORY(error)) &&
         !error_occurred(error);
}

bool filter_estimated_stacks(const Scope *scope, const Buffer *stacks, CallTree *tree,
                             StackMappings *mappings, Error *error) {
  StackFilter filter = stack_filter(scope->selection, tree, mappings);
  size_t count = BUFFER_COUNT(Pair, stacks);
  bool ok = frame_matches_find(&filter.matches, scope, OMIT_NOTHING, &tree->items, error) &&
            add_placeholder(&filter, error) && extend_mappings(mappings, count + 1, error);
  size_t placeholder = BUFFER_COUNT(FrameMatch, &filter.matches.frames);
  for (size_t id = 1; ok && id <= count; id++) {
    Pair stack = BUFFER_ITEMS(Pair, stacks)[id - 1];
    map_stack(&filter, id, stack.first, (stack.second ? stack.second : placeholder) - 1, error);
    ok = check_filter(&filter, error);
  }
  stack_filter_free(&filter);
  return ok;
}

void stack_mappings_free(StackMappings *mappings) {
  BUFFERS_FREE(&mappings->flags, &mappings->unpruned, &mappings->nodes);
  *mappings = (StackMappings){0};
}
