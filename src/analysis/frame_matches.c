#include "analysis/frame_matches.h"

#include "builder/frame_reader.h"

static bool is_omitted(const Frame *frame, Omission omission) {
  if (omission == OMIT_NOTHING) return false;
  return text_equal(frame->category, TEXT("gpu_user_annotation")) ||
         text_equal(frame->category, TEXT("gpu_user_Annotation")) ||  // early Kineto's spelling
         text_equal(frame->category, TEXT("llvm_total")) ||
         (omission == OMIT_ON_OVERFLOW && text_equal(frame->category, TEXT("user_annotation"))) ||
         (text_equal(frame->category, TEXT("Trace")) &&
          text_starts_with(frame->name, TEXT("PyTorch Profiler")));
}

typedef struct {
  const Scope *scope;
  StoredFrame stored;
  Frame counterpart;  // in a comparison, so that a filter treats both sides of a match alike
  bool has_selected_category;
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
  return pattern_matches_fields(pattern, &info->stored.frame, name_only, error) ||
         (info->stored.frame.name.size != info->stored.function_name.size &&
          pattern_matches(pattern, info->stored.function_name, error)) ||
         pattern_matches_fields(pattern, &info->counterpart, name_only, error);
}

static bool has_identity(const FrameInfo *info, const IdentityFilter *identity) {
  const Scope *scope = info->scope;
  Frame function = info->stored.frame;
  function.name = info->stored.function_name;
  return identity_matches_frame(identity, &function) ||
         identity_matches_frame(identity, &info->stored.frame) ||
         (scope->matching && matching_has_identity(scope->matching, scope->side,
                                                   info->stored.function, function, identity));
}

// For MATCH_FOCUS, returns a bit for each matching pattern. Otherwise returns 1 if any pattern
// matches.
static inline uint32_t match_patterns(const Selection *selection, Match match,
                                      const FrameInfo *info, Error *error) {
  uint32_t bits = 0;
  for (size_t i = 0; i < selection_count(selection, match); i++) {
    const Criterion *criterion = selection_criterion(selection, match, i);
    bool matches = criterion->identity ? has_identity(info, criterion->identity)
                                       : pattern_matches_frame(criterion->pattern, info,
                                                               match == MATCH_PRUNE_FROM, error);
    if (!matches) continue;
    if (match != MATCH_FOCUS) return 1;
    bits |= 1U << i;
  }
  return bits;
}

static bool is_hidden(const Selection *selection, const FrameInfo *info, Error *error) {
  return match_patterns(selection, MATCH_HIDE, info, error) ||
         (!info->stored.frame.line &&
          match_patterns(selection, MATCH_HIDE_WITHOUT_LINE, info, error)) ||
         (selection_has(selection, MATCH_SHOW) &&
          !match_patterns(selection, MATCH_SHOW, info, error));
}

static ItemId add_item(const Scope *scope, const StoredFrame *stored, uint32_t id, Items *items,
                       Error *error) {
  if (!scope->matching) return items_add(items, &stored->frame, stored->function_name, id, error);
  Frame matched = matching_frame(scope->matching, scope->side, stored->function, stored->frame);
  return items_add(items, &matched, matched.name, id, error);
}

static FrameMatch match_frame(FrameMatches *matches, const Scope *scope, const FrameInfo *info,
                              Items *items, Error *error) {
  const Selection *selection = scope->selection;
  uint32_t index = (uint32_t)BUFFER_COUNT(FrameMatch, &matches->frames);
  id_array_set(&matches->focus, index, match_patterns(selection, MATCH_FOCUS, info, error));
  if (selection->collapse_recursion)
    id_array_set(&matches->functions, index, info->stored.function);
  FrameMatch result = {.has_line = info->stored.frame.line != 0,
                       .ignores = match_patterns(selection, MATCH_IGNORE, info, error)};
  if (is_hidden(selection, info, error)) return result;
  result.is_of_other_category =
      selection_has(selection, MATCH_CATEGORY) && !info->has_selected_category;
  if (!result.is_of_other_category)
    result.item = add_item(scope, &info->stored, index + 1, items, error);
  result.starts_showing = !selection_has(selection, MATCH_SHOW_FROM) ||
                          match_patterns(selection, MATCH_SHOW_FROM, info, error);
  result.prunes = match_patterns(selection, MATCH_PRUNE_FROM, info, error);
  return result;
}

static bool match_page(FrameMatches *matches, const Scope *scope, const FrameReader *reader,
                       Omission omission, Items *items, Error *error) {
  enum { FRAMES_BETWEEN_REPORTS = 64 };  // few, because a pattern may be slow
  enum { PREFETCH_DISTANCE = 8 };
  FrameInfo info = {.scope = scope};
  for (size_t row = 0; row < reader->page.count && !error_occurred(error); row++) {
    if (row + PREFETCH_DISTANCE < reader->page.count) {
      items_prefetch_name(items, packed_text(reader->names, row + PREFETCH_DISTANCE));
    }
    frame_reader_get(reader, row, &info.stored);
    if (scope->matching) {
      info.counterpart = matching_counterpart(scope->matching, scope->side, info.stored.function);
    }
    info.has_selected_category =
        selection_matches(scope->selection, MATCH_CATEGORY, info.stored.frame.category, error);
    FrameMatch result = !info.has_selected_category && is_omitted(&info.stored.frame, omission)
                            ? (FrameMatch){.is_omitted = true}
                            : match_frame(matches, scope, &info, items, error);
    if (!BUFFER_PUSH(&matches->frames, result)) return FAIL_MEMORY(error);
    if (row % FRAMES_BETWEEN_REPORTS == 0) progress_update(scope->progress, 0, error);
  }
  return buffer_check(&matches->focus, error) && buffer_check(&matches->functions, error) &&
         !error_occurred(error);
}

bool frame_matches_find(FrameMatches *matches, const Scope *scope, Omission omission, Items *items,
                        Error *error) {
  FrameReader reader;
  bool ok = frame_reader_open(&reader, scope->trace, error) &&
            items_expect_names(items, frame_reader_function_count(&reader), error);
  while (ok && frame_reader_next_page(&reader, error)) {
    ok = match_page(matches, scope, &reader, omission, items, error);
  }
  frame_reader_free(&reader);
  return !error_occurred(error);
}

void frame_matches_free(FrameMatches *matches) {
  BUFFERS_FREE(&matches->frames, &matches->focus, &matches->functions);
}
