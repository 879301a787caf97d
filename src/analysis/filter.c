#include "analysis/filter.h"

#include <assert.h>

enum { ROWS_BETWEEN_REPORTS = 1024 };

// What the selection makes of one frame.
typedef struct {
  ItemId item;  // 0 if it is hidden
  uint32_t function;
  uint32_t focus;
  bool has_line;
  bool is_omitted;
  bool ignores;
  bool starts_showing;
  bool prunes;
} Verdict;

static bool is_omitted(const Frame *frame, Omission omission) {
  if (omission == OMIT_NOTHING) return false;
  return text_equal(frame->category, TEXT("gpu_user_annotation")) ||
         (omission == OMIT_ON_OVERFLOW && text_equal(frame->category, TEXT("user_annotation"))) ||
         (text_equal(frame->category, TEXT("Trace")) &&
          text_starts_with(frame->name, TEXT("PyTorch Profiler")));
}

// A frame with its function's name, which may lack an address that the frame's has.
typedef struct {
  Frame frame;
  Text function_name;
  uint32_t function;
} Subject;

static bool pattern_fits(Pattern *pattern, const Subject *subject, bool name_only, Error *error) {
  const Frame *frame = &subject->frame;
  return pattern_matches(pattern, subject->function_name, error) ||
         (frame->name.size != subject->function_name.size &&
          pattern_matches(pattern, frame->name, error)) ||
         (!name_only && (pattern_matches(pattern, frame->file, error) ||
                         pattern_matches(pattern, frame->line_file, error) ||
                         pattern_matches(pattern, frame->module, error)));
}

// For focus, a bit for each pattern that matches. Else whether any does.
static uint32_t matches(const Selection *selection, Match match, const Subject *subject,
                        Error *error) {
  const Buffer *patterns = &selection->patterns[match];
  uint32_t bits = 0;
  for (size_t i = 0; i < BUFFER_COUNT(Pattern *, patterns); i++) {
    if (!pattern_fits(BUFFER_ITEMS(Pattern *, patterns)[i], subject, match == MATCH_PRUNE_FROM,
                      error)) {
      continue;
    }
    if (match != MATCH_FOCUS) return 1;
    bits |= 1U << i;
  }
  return bits;
}

static Verdict judge(const Selection *selection, const Subject *subject, int64_t id, Items *items,
                     Error *error) {
  Verdict verdict = {.function = subject->function,
                     .focus = matches(selection, MATCH_FOCUS, subject, error),
                     .has_line = subject->frame.line != 0,
                     .ignores = matches(selection, MATCH_IGNORE, subject, error)};
  if (matches(selection, MATCH_HIDE, subject, error) ||
      (selection_has(selection, MATCH_SHOW) && !matches(selection, MATCH_SHOW, subject, error))) {
    return verdict;
  }
  verdict.item = items_add(items, subject->frame, subject->function_name, id, error);
  verdict.starts_showing = !selection_has(selection, MATCH_SHOW_FROM) ||
                           matches(selection, MATCH_SHOW_FROM, subject, error);
  verdict.prunes = matches(selection, MATCH_PRUNE_FROM, subject, error);
  return verdict;
}

static bool judge_frames(const Scope *scope, Omission omission, Items *items, Buffer *verdicts,
                         Error *error) {
  static const char FRAMES[] = "SELECT " FRAME_COLUMNS ", fn.name, fn.id FROM frames f"
                               " LEFT JOIN functions fn ON fn.id = f.function_id ORDER BY f.id";
  sqlite3_stmt *rows = db_prepare(scope->trace->db, FRAMES, NO_VALUES, error);
  for (int64_t id = 1; db_step(rows, error); id++) {
    Subject subject = {frame_in_row(rows, 0), db_column_text(rows, FRAME_COLUMN_COUNT),
                       (uint32_t)sqlite3_column_int64(rows, FRAME_COLUMN_COUNT + 1)};
    Verdict verdict = is_omitted(&subject.frame, omission)
                          ? (Verdict){.is_omitted = true}
                          : judge(scope->selection, &subject, id, items, error);
    if (!BUFFER_PUSH(verdicts, verdict) || error_occurred(error) ||
        !progress_update(scope->progress, 0, error)) {
      break;
    }
  }
  sqlite3_finalize(rows);
  return buffer_check(verdicts, error) && !error_occurred(error);
}

// The placement of a stack, from its caller's and its last frame.
static StackMapping descend(const Selection *selection, StackMapping place, bool is_root,
                            Verdict frame, CallTree *tree, Error *error) {
  place.focus |= frame.focus;
  place.is_ignored |= frame.ignores;
  place.is_omitted = frame.is_omitted && (is_root || place.is_omitted);
  bool is_shown = frame.item && (place.unpruned || frame.starts_showing);
  Node last = call_tree_node(tree, place.unpruned);
  bool recurs = is_shown && selection->collapse_recursion && last.item &&
                (last.item == frame.item || place.function == frame.function);
  place.is_visible = is_shown && !recurs;
  if (place.is_visible || (recurs && frame.has_line)) {
    place.unpruned =
        call_tree_child(tree, recurs ? last.parent : place.unpruned, frame.item, error);
  }
  if (is_shown) place.function = frame.function;
  bool prunes = is_shown && frame.prunes;
  place.is_pruned |= prunes;
  if (prunes || !place.is_pruned) place.node = place.unpruned;
  size_t focus_count = BUFFER_COUNT(Pattern *, &selection->patterns[MATCH_FOCUS]);
  place.is_kept = place.node && !place.is_omitted && !place.is_ignored &&
                  place.focus == (1ULL << focus_count) - 1;
  return place;
}

// What has no stack matches nothing, and has no frame to show.
static bool keeps_stackless(const Selection *selection) {
  return !selection_has(selection, MATCH_FOCUS) && !selection_has(selection, MATCH_HIDE) &&
         !selection_has(selection, MATCH_SHOW) && !selection_has(selection, MATCH_SHOW_FROM);
}

bool filter_stacks(const Scope *scope, Omission omission, CallTree *tree, Buffer *mappings,
                   Error *error) {
  const StackTable *stacks = &scope->trace->stacks;
  size_t count = stack_count(stacks);
  Buffer verdicts = {0};
  mappings->size = 0;
  if ((buffer_zero_extend(mappings, (count + 1) * sizeof(StackMapping)) || FAIL_MEMORY(error)) &&
      judge_frames(scope, omission, &tree->items, &verdicts, error)) {
    StackMapping *places = BUFFER_ITEMS(StackMapping, mappings);
    places[0].is_kept = keeps_stackless(scope->selection);
    for (size_t id = 1; id <= count && !error_occurred(error); id++) {
      const StackEntry *stack = stack_entry(stacks, (int64_t)id);
      assert(verdicts.data);  // the stack's frame exists
      places[id] = descend(scope->selection, places[stack->parent], !stack->parent,
                           BUFFER_ITEMS(Verdict, &verdicts)[stack->frame - 1], tree, error);
      if (id % ROWS_BETWEEN_REPORTS == 0) progress_update(scope->progress, 0, error);
    }
  }
  buffer_free(&verdicts);
  return !error_occurred(error);
}
