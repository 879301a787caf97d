#include "analysis/filter.h"

#include <assert.h>

#include "builder/name_location.h"

enum { ROWS_BETWEEN_REPORTS = 1024 };

// The result of matching one frame against all filters.
typedef struct {
  ItemId item;  // 0 if the frame is hidden
  uint32_t function;
  uint32_t focus;
  bool has_line;
  bool is_omitted;
  bool ignores;
  bool starts_showing;
  bool prunes;
} FrameMatch;

static bool is_omitted(const Frame *frame, Omission omission) {
  if (omission == OMIT_NOTHING) return false;
  return text_equal(frame->category, TEXT("gpu_user_annotation")) ||
         text_equal(frame->category, TEXT("gpu_user_Annotation")) ||  // early Kineto's spelling
         text_equal(frame->category, TEXT("llvm_total")) ||
         (omission == OMIT_ON_OVERFLOW && text_equal(frame->category, TEXT("user_annotation"))) ||
         (text_equal(frame->category, TEXT("Trace")) &&
          text_starts_with(frame->name, TEXT("PyTorch Profiler")));
}

// A frame and its function. The frame's name may end in an address that the function's name lacks.
typedef struct {
  Frame frame;
  Text function_name;
  uint32_t function;
  Frame counterpart;  // in a comparison, so that a filter treats both sides of a match alike
} FrameInfo;

static bool pattern_matches_fields(Pattern *pattern, const Frame *frame, bool name_only,
                                   Error *error) {
  return pattern_matches(pattern, frame->name, error) ||
         (!name_only && (pattern_matches(pattern, frame->file, error) ||
                         pattern_matches(pattern, frame->line_file, error) ||
                         pattern_matches(pattern, frame->module, error)));
}

static bool pattern_matches_frame(Pattern *pattern, const FrameInfo *info, bool name_only,
                                  Error *error) {
  return pattern_matches_fields(pattern, &info->frame, name_only, error) ||
         (info->frame.name.size != info->function_name.size &&
          pattern_matches(pattern, info->function_name, error)) ||
         pattern_matches_fields(pattern, &info->counterpart, name_only, error);
}

// For MATCH_FOCUS, returns a bit for each matching pattern. Otherwise returns 1 if any pattern
// matches.
static uint32_t matches(const Selection *selection, Match match, const FrameInfo *info,
                        Error *error) {
  const Buffer *patterns = &selection->patterns[match];
  uint32_t bits = 0;
  for (size_t i = 0; i < BUFFER_COUNT(Pattern *, patterns); i++) {
    if (!pattern_matches_frame(BUFFER_ITEMS(Pattern *, patterns)[i], info,
                               match == MATCH_PRUNE_FROM, error)) {
      continue;
    }
    if (match != MATCH_FOCUS) return 1;
    bits |= 1U << i;
  }
  return bits;
}

static bool is_hidden(const Selection *selection, const FrameInfo *info, Error *error) {
  return matches(selection, MATCH_HIDE, info, error) ||
         (!info->frame.line && matches(selection, MATCH_HIDE_WITHOUT_LINE, info, error)) ||
         (selection_has(selection, MATCH_SHOW) && !matches(selection, MATCH_SHOW, info, error));
}

static ItemId add_item(const Scope *scope, const FrameInfo *info, int64_t id, Items *items,
                       Error *error) {
  if (!scope->matching) return items_add(items, info->frame, info->function_name, id, error);
  Frame matched = matching_frame(scope->matching, scope->side, info->function, info->frame);
  return items_add(items, matched, matched.name, id, error);
}

static FrameMatch match_frame(const Scope *scope, const FrameInfo *info, int64_t id, Items *items,
                              Error *error) {
  const Selection *selection = scope->selection;
  FrameMatch result = {.function = info->function,
                       .focus = matches(selection, MATCH_FOCUS, info, error),
                       .has_line = info->frame.line != 0,
                       .ignores = matches(selection, MATCH_IGNORE, info, error)};
  if (is_hidden(selection, info, error)) return result;
  result.item = add_item(scope, info, id, items, error);
  result.starts_showing = !selection_has(selection, MATCH_SHOW_FROM) ||
                          matches(selection, MATCH_SHOW_FROM, info, error);
  result.prunes = matches(selection, MATCH_PRUNE_FROM, info, error);
  return result;
}

static FrameInfo frame_info_in_row(const Scope *scope, sqlite3_stmt *row) {
  FrameInfo info = {frame_in_row(row, 0), db_column_text(row, FRAME_COLUMN_COUNT),
                    .function = (uint32_t)sqlite3_column_int64(row, FRAME_COLUMN_COUNT + 1)};
  frame_locate(&info.frame);  // an older release may have stored it without its file
  if (scope->matching) {
    info.counterpart = matching_counterpart(scope->matching, scope->side, info.function);
  }
  return info;
}

static bool match_frames(const Scope *scope, Omission omission, Items *items, Buffer *results,
                         Error *error) {
  static const char FRAMES[] = "SELECT " FRAME_COLUMNS ", fn.name, fn.id FROM frames f"
                               " LEFT JOIN functions fn ON fn.id = f.function_id ORDER BY f.id";
  sqlite3_stmt *rows = db_prepare(scope->trace->db, FRAMES, NO_VALUES, error);
  for (int64_t id = 1; db_step(rows, error); id++) {
    FrameInfo info = frame_info_in_row(scope, rows);
    FrameMatch result = is_omitted(&info.frame, omission)
                            ? (FrameMatch){.is_omitted = true}
                            : match_frame(scope, &info, id, items, error);
    if (!BUFFER_PUSH(results, result) || error_occurred(error) ||
        !progress_update(scope->progress, 0, error)) {
      break;
    }
  }
  sqlite3_finalize(rows);
  return buffer_check(results, error) && !error_occurred(error);
}

// Derives a stack's mapping from its parent's, passed as `mapping`, and its leaf frame.
static StackMapping map_stack(const Selection *selection, StackMapping mapping, bool is_root,
                              FrameMatch frame, CallTree *tree, Error *error) {
  mapping.focus |= frame.focus;
  mapping.is_ignored |= frame.ignores;
  mapping.is_omitted = frame.is_omitted && (is_root || mapping.is_omitted);
  bool is_shown = frame.item && (mapping.unpruned || frame.starts_showing);
  Node last = call_tree_node(tree, mapping.unpruned);
  bool recurs = is_shown && selection->collapse_recursion && last.item &&
                (last.item == frame.item || mapping.function == frame.function);
  mapping.is_visible = is_shown && !recurs;
  if (mapping.is_visible || (recurs && frame.has_line)) {
    mapping.unpruned =
        call_tree_child(tree, recurs ? last.parent : mapping.unpruned, frame.item, error);
  }
  if (is_shown) mapping.function = frame.function;
  bool prunes = is_shown && frame.prunes;
  mapping.is_pruned |= prunes;
  if (prunes || !mapping.is_pruned) mapping.node = mapping.unpruned;
  size_t focus_count = BUFFER_COUNT(Pattern *, &selection->patterns[MATCH_FOCUS]);
  mapping.is_kept = mapping.node && !mapping.is_omitted && !mapping.is_ignored &&
                    mapping.focus == (1ULL << focus_count) - 1;
  return mapping;
}

// An event without a stack matches no pattern, and has no frame to show.
static bool keeps_stackless(const Selection *selection) {
  return !selection_has(selection, MATCH_FOCUS) && !selection_has(selection, MATCH_HIDE) &&
         !selection_has(selection, MATCH_HIDE_WITHOUT_LINE) &&
         !selection_has(selection, MATCH_SHOW) && !selection_has(selection, MATCH_SHOW_FROM);
}

bool filter_stacks(const Scope *scope, Omission omission, CallTree *tree, Buffer *mappings,
                   Error *error) {
  const StackTable *stacks = &scope->trace->stacks;
  size_t count = stack_count(stacks);
  Buffer results = {0};
  mappings->size = 0;
  if ((buffer_zero_extend(mappings, (count + 1) * sizeof(StackMapping)) || FAIL_MEMORY(error)) &&
      match_frames(scope, omission, &tree->items, &results, error)) {
    StackMapping *by_stack = BUFFER_ITEMS(StackMapping, mappings);
    by_stack[0].is_kept = keeps_stackless(scope->selection);
    for (size_t id = 1; id <= count && !error_occurred(error); id++) {
      const StackEntry *stack = stack_entry(stacks, (int64_t)id);
      assert(results.data);  // the stack's frame exists
      by_stack[id] = map_stack(scope->selection, by_stack[stack->parent], !stack->parent,
                               BUFFER_ITEMS(FrameMatch, &results)[stack->frame - 1], tree, error);
      if (id % ROWS_BETWEEN_REPORTS == 0) progress_update(scope->progress, 0, error);
    }
  }
  buffer_free(&results);
  return !error_occurred(error);
}
