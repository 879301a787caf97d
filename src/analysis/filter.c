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

// Adds a shown frame to the mapping, unless it repeats the function before it.
static void add_unless_recursive(StackFilter *filter, size_t stack, size_t frame_index,
                                 StackMapping *mapping, Error *error) {
  FrameMatch frame = BUFFER_ITEMS(FrameMatch, &filter->matches.frames)[frame_index];
  uint32_t function = id_array_get(&filter->matches.functions, frame_index);
  Node last = call_tree_node(filter->tree, mapping->unpruned);
  bool recurs =
      last.item && (last.item == frame.item || id_array_get(&filter->functions, stack) == function);
  mapping->flags.is_visible = !recurs;
  if (!recurs || frame.has_line) {
    Node node = {recurs ? last.parent : mapping->unpruned, frame.item};
    mapping->unpruned = call_tree_child(filter->tree, node, error);
  }
  id_array_set(&filter->functions, stack, function);
}

// Derives a stack's mapping from its parent's and its leaf frame.
static inline void map_stack(StackFilter *filter, size_t stack, size_t parent, size_t frame_index,
                             Error *error) {
  StackMappings *mappings = filter->mappings;
  FrameMatch frame = BUFFER_ITEMS(FrameMatch, &filter->matches.frames)[frame_index];
  StackMapping mapping = stack_mapping(mappings, (int64_t)parent);
  uint32_t focus =
      id_array_get(&filter->focus, parent) | id_array_get(&filter->matches.focus, frame_index);
  bool is_shown = frame.item && (mapping.unpruned || frame.starts_showing);
  mapping.flags.is_visible = is_shown;
  if (filter->selection->collapse_recursion) {
    id_array_set(&filter->functions, stack, id_array_get(&filter->functions, parent));
    if (is_shown) add_unless_recursive(filter, stack, frame_index, &mapping, error);
  } else if (is_shown) {
    mapping.unpruned = add_node(filter, stack, (Node){mapping.unpruned, frame.item}, error);
  }
  bool prunes = is_shown && frame.prunes;
  StackFlags flags = {.is_omitted = frame.is_omitted && (!parent || mapping.flags.is_omitted),
                      .is_visible = mapping.flags.is_visible,
                      .is_ignored = mapping.flags.is_ignored || frame.ignores,
                      .is_pruned = mapping.flags.is_pruned || prunes};
  if (prunes || !flags.is_pruned) mapping.node = mapping.unpruned;
  flags.is_kept =
      mapping.node && !flags.is_omitted && !flags.is_ignored && focus == filter->all_focus;
  BUFFER_ITEMS(StackFlags, &mappings->flags)[stack] = flags;
  BUFFER_ITEMS(NodeId, &mappings->unpruned)[stack] = mapping.unpruned;
  if (flags.is_pruned) id_array_set(&mappings->pruned, stack, mapping.node);
  if (focus) id_array_set(&filter->focus, stack, focus);
}

static bool extend_mappings(StackMappings *mappings, size_t count, Error *error) {
  return (buffer_zero_extend(&mappings->unpruned, count * sizeof(NodeId)) &&
          buffer_zero_extend(&mappings->flags, count * sizeof(StackFlags))) ||
         FAIL_MEMORY(error);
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
    map_stack(filter, first + row, parent, frame_index, error);
  }
  return buffer_check(&filter->focus, error) && buffer_check(&filter->functions, error) &&
         buffer_check(&filter->mappings->pruned, error) && !error_occurred(error);
}

// An event without a stack matches no pattern, and has no frame to show.
static bool keeps_stackless(const Selection *selection) {
  return !selection_has(selection, MATCH_FOCUS) && !selection_has(selection, MATCH_HIDE) &&
         !selection_has(selection, MATCH_HIDE_WITHOUT_LINE) &&
         !selection_has(selection, MATCH_SHOW) && !selection_has(selection, MATCH_SHOW_FROM);
}

bool filter_stacks(const Scope *scope, Omission omission, CallTree *tree, StackMappings *mappings,
                   Error *error) {
  const Selection *selection = scope->selection;
  size_t focus_count = BUFFER_COUNT(Pattern *, &selection->patterns[MATCH_FOCUS]);
  StackFilter filter = {selection, tree, mappings,
                        .all_focus = (uint32_t)((1ULL << focus_count) - 1)};
  bool ok = extend_mappings(mappings, 1, error) &&
            frame_matches_find(&filter.matches, scope, omission, &tree->items, error);
  if (ok) BUFFER_ITEMS(StackFlags, &mappings->flags)->is_kept = keeps_stackless(selection);
  filter.copies_stacks = call_tree_size(tree) == 1 && keeps_stacks_distinct(&filter);
  PackedPage page = packed_page(scope->trace->packed, TABLE_stacks);
  while (ok && packed_page_next(&page)) {
    ok = map_page(&filter, &page, error) && progress_update(scope->progress, 0, error);
  }
  packed_page_free(&page);
  call_tree_seal(tree);
  frame_matches_free(&filter.matches);
  BUFFERS_FREE(&filter.focus, &filter.functions);
  return ok;
}

void stack_mappings_free(StackMappings *mappings) {
  BUFFERS_FREE(&mappings->flags, &mappings->unpruned, &mappings->pruned);
}
