#include "analysis/source/annotation.h"

#include <stdlib.h>

#include "analysis/source/counted_lines.h"

static int larger_first(Amount a, Amount b) {
  return (fabsl(a) < fabsl(b)) - (fabsl(a) > fabsl(b));
}

static int compare_groups(const void *left, const void *right, void *context) {
  const Grouper *grouper = context;
  const Group *a = group_at(grouper, *(const uint32_t *)left);
  const Group *b = group_at(grouper, *(const uint32_t *)right);
  TopSort sort = grouper->annotation->selection.sort;
  int order = sort == SORT_COUNT ? larger_first(a->count, b->count) : 0;
  if (sort == SORT_TOTAL) order = larger_first(a->total, b->total);
  if (!order && sort != SORT_NAME) order = larger_first(a->self, b->self);
  if (!order && sort != SORT_NAME) order = larger_first(a->total, b->total);
  if (!order) {
    order = text_compare(item_name(grouper->items, a->first_item),
                         item_name(grouper->items, b->first_item));
  }
  return order ? order : (a > b) - (a < b);
}

// Files and modules count only if no name matches, or `main` would list all of main.c.
static bool choose_functions(Grouper *grouper, int64_t limit) {
  Annotation *annotation = grouper->annotation;
  Buffer chosen = {0};
  for (int by_file = 0; by_file <= 1 && !chosen.size; by_file++) {
    for (uint32_t id = 1; id <= interner_count(&grouper->keys); id++) {
      const Group *group = group_at(grouper, id);
      if (by_file ? group->file_matches : group->name_matches) BUFFER_PUSH(&chosen, id);
    }
  }
  size_t count = annotation->unlimited = BUFFER_COUNT(uint32_t, &chosen);
  if (count) qsort_r(chosen.data, count, sizeof(uint32_t), compare_groups, grouper);
  for (uint32_t i = 0; i < count && (!limit || i < limit); i++) {
    Group *group = group_at(grouper, BUFFER_ITEMS(uint32_t, &chosen)[i]);
    Frame frame = group_frame(grouper, group);
    AnnotatedFunction function = {frame, grouper_add_file(grouper, frame.file), group->self,
                                  group->total,
                                  .accuracy = group->has_lines ? LINES_RECORDED : LINES_UNKNOWN};
    if (BUFFER_PUSH(&annotation->functions, function)) group->place = i + 1;
  }
  bool ok = buffer_check(&chosen, grouper->error) &&
            buffer_check(&annotation->functions, grouper->error) && !error_occurred(grouper->error);
  buffer_free(&chosen);
  return ok;
}

static bool add_lines(Grouper *grouper) {
  const Annotation *annotation = grouper->annotation;
  if (!counted_lines_add(grouper)) return false;
  for (ItemId item = 1; item <= items_count(grouper->items); item++) {
    const Group *group = group_of(grouper, item);
    if (!group->place) continue;
    Frame frame = item_frame(grouper->items, item);
    if (group->has_lines) {
      grouper_add_line(grouper, group, frame.file, frame.line,
                       tallies_get(&annotation->top.sums[NEW], item));
    } else if (item == group->first_item &&
               annotation_at(annotation, group->place - 1)->accuracy == LINES_UNKNOWN) {
      grouper_add_line(grouper, group, frame.file, frame.file.size ? frame.start_line : 0,
                       (Tally){group->self, .total = group->total});
    }
  }
  return buffer_check(&annotation->lines, grouper->error) && !error_occurred(grouper->error);
}

static int compare_lines(const void *left, const void *right, void *context) {
  const Annotation *annotation = context;
  const AnnotatedLine *a = left;
  const AnnotatedLine *b = right;
  if (a->function != b->function) return a->function < b->function ? -1 : 1;
  if (!a->line || !b->line) return !a->line - !b->line;
  if (a->file == b->file) return (a->line > b->line) - (a->line < b->line);
  uint32_t own = annotation_at(annotation, a->function)->file;
  if (a->file == own || b->file == own) return a->file == own ? -1 : 1;
  const Interner *files = &annotation->texts.files;
  return !a->file || !b->file
             ? !a->file - !b->file
             : text_compare(interner_key(files, a->file), interner_key(files, b->file));
}

// Sorts the lines, joins those that are the same, and gives each function its own.
static void assign_lines(Annotation *annotation) {
  AnnotatedLine *lines = BUFFER_ITEMS(AnnotatedLine, &annotation->lines);
  size_t count = BUFFER_COUNT(AnnotatedLine, &annotation->lines);
  if (count) qsort_r(lines, count, sizeof *lines, compare_lines, annotation);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    AnnotatedFunction *function =
        BUFFER_ITEMS(AnnotatedFunction, &annotation->functions) + lines[i].function;
    if (kept && !compare_lines(&lines[kept - 1], &lines[i], annotation)) {
      lines[kept - 1].self += lines[i].self;
      lines[kept - 1].total += lines[i].total;
      continue;
    }
    lines[kept] = lines[i];
    if (!function->line_count++) function->lines = &lines[kept];
    kept++;
  }
  annotation->lines.size = kept * sizeof *lines;
}

static bool build(Annotation *annotation, const AnalysisRequest *analysis,
                  const SourcePlaces *places, Error *error) {
  AnalysisRequest by_line = {analysis->trace, NULL, &annotation->selection, analysis->progress};
  Grouper grouper = {0};
  bool ok = top_build(&annotation->top, &by_line, error) &&
            grouper_open(&grouper, annotation, error) &&
            choose_functions(&grouper, analysis->selection->limit) && add_lines(&grouper);
  grouper_free(&grouper);
  if (!ok) return false;
  assign_lines(annotation);
  return source_texts_find(&annotation->texts, &annotation->top.profile.sides[NEW].scope, places,
                           error);
}

bool annotation_build(Annotation *annotation, const AnalysisRequest *analysis,
                      const SourcePlaces *places, Error *error) {
  *annotation = (Annotation){.selection = *analysis->selection};
  annotation->selection.by = GROUP_BY_LINE;
  annotation->selection.limit = 1;  // top's own rows are not needed
  if (!selection_has(analysis->selection, MATCH_SEARCH))
    return FAIL(error, ERROR_USAGE, "search must say which functions to annotate");
  Budget budget;
  budget_begin(&budget, BUDGET_QUERY);
  bool ok = build(annotation, analysis, places, error);
  return budget_end(&budget, error) && ok;
}

const AnnotatedLine *hottest_line(const AnnotatedFunction *function) {
  const AnnotatedLine *hottest = NULL;
  for (size_t i = 0; i < function->line_count && function->lines[i].line; i++) {
    const AnnotatedLine *line = &function->lines[i];
    int order = hottest ? larger_first(line->total, hottest->total) : -1;
    if (order < 0 || (!order && larger_first(line->self, hottest->self) < 0)) hottest = line;
  }
  return hottest;
}

void annotation_free(Annotation *annotation) {
  top_free(&annotation->top);
  source_texts_free(&annotation->texts);
  BUFFERS_FREE(&annotation->functions, &annotation->lines);
}
