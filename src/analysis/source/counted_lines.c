#include "analysis/source/counted_lines.h"

// One listed function's samples in the whole run, and the part of its cost that has no line yet.
typedef struct {
  bool has_lines;
  Amount counted_self;
  Amount whole_total;
  Amount self_left;
  Amount calls_left;
} Shares;

static AnnotatedFunction *function_at(const Grouper *grouper, size_t index) {
  return BUFFER_ITEMS(AnnotatedFunction, &grouper->annotation->functions) + index;
}

static const Scope *scope_of(const Grouper *grouper) {
  return &grouper->annotation->top.profile.sides[NEW].scope;
}

// Adds the counts as lines. Returns whether any is of calls.
static bool read_counts(Grouper *grouper, Shares *shares) {
  enum { SOURCE, SELF, IN_CALLS, FRAME };
  static const char COUNTS[] =
      "SELECT source_id, self, in_calls, " FRAME_COLUMNS " FROM line_totals"
      " CROSS JOIN frames f ON f.id = frame_id CROSS JOIN functions fn ON fn.id = f.function_id"
      " WHERE source_id IN (SELECT id FROM sources WHERE has_stacks)";
  const Scope *scope = scope_of(grouper);
  bool has_calls = false;
  sqlite3_stmt *rows = db_prepare(scope->trace->db, COUNTS, NO_VALUES, grouper->error);
  while (db_step(rows, grouper->error)) {
    if (!scope_includes(&scope->sources, sqlite3_column_int64(rows, SOURCE))) continue;
    Frame frame = frame_in_row(rows, FRAME);
    const Group *group = find_group(grouper, frame);
    Amount self = amount_of(db_column(rows, SELF));
    Amount in_calls = amount_of(db_column(rows, IN_CALLS));
    if (!group->place || group->has_lines || self < 0 || in_calls < 0) continue;
    shares[group->place - 1].counted_self += self;
    if (!frame.line || self + in_calls == 0) continue;
    shares[group->place - 1].has_lines = true;
    has_calls |= in_calls > 0;
    grouper_add_line(grouper, group, frame.file, frame.line,
                     (Tally){self, .total = self + in_calls});
  }
  sqlite3_finalize(rows);
  return has_calls;
}

// The counts of a function's calls overlap in a recursion, so they do not give its total.
static bool find_whole_totals(Grouper *grouper, Shares *shares) {
  const Scope *scope = scope_of(grouper);
  Selection whole = WHOLE_TRACE;  // borrows its members
  whole.metric = (Buffer){(char[]){"samples"}, .size = strlen("samples")};
  whole.criteria[MATCH_SOURCE] = scope->selection->criteria[MATCH_SOURCE];
  whole.values = scope->selection->values;
  Top top = {0};
  bool ok = top_build(&top, &(AnalysisRequest){scope->trace, NULL, &whole, scope->progress},
                      grouper->error);
  for (ItemId item = 1; ok && item <= items_count(&top.tree.items); item++) {
    const Group *group = find_group(grouper, item_function(&top.tree.items, item));
    if (group->place)
      shares[group->place - 1].whole_total += tallies_get(&top.sums[NEW], item).total;
  }
  top_free(&top);
  return ok;
}

// Turns a line's counts into its cost. The selves of a function's lines add up exactly.
static void share_out(AnnotatedLine *line, const AnnotatedFunction *function, Shares *shares) {
  Amount count = line->self;
  Amount calls = line->total - count;
  if (shares->whole_total > 0) calls = roundl(calls * function->total / shares->whole_total);
  if (count > 0) line->self = roundl(shares->self_left * count / shares->counted_self);
  line->total = fminl(line->self + calls, function->total);
  shares->counted_self -= count;
  shares->self_left -= line->self;
  shares->calls_left = fmaxl(shares->calls_left - calls, 0);
}

static void share_all(Grouper *grouper, Shares *shares) {
  Annotation *annotation = grouper->annotation;
  for (size_t i = 0; i < annotation_count(annotation); i++) {
    AnnotatedFunction *function = function_at(grouper, i);
    if (!shares[i].has_lines) continue;
    bool is_exact = scope_metric_is(scope_of(grouper), "samples") &&
                    function->self == shares[i].counted_self &&
                    (shares[i].whole_total == 0 || function->total == shares[i].whole_total);
    function->accuracy = is_exact ? LINES_RECORDED : LINES_ESTIMATED;
    shares[i].self_left = function->self;
    shares[i].calls_left = function->total - function->self;
  }
  for (size_t i = 0; i < BUFFER_COUNT(AnnotatedLine, &annotation->lines); i++) {
    AnnotatedLine *line = BUFFER_ITEMS(AnnotatedLine, &annotation->lines) + i;
    share_out(line, function_at(grouper, line->function), &shares[line->function]);
  }
  for (uint32_t i = 0; i < annotation_count(annotation); i++) {
    AnnotatedLine rest = {i, .self = shares[i].self_left,
                          .total = shares[i].self_left + shares[i].calls_left};
    if (rest.total != 0) BUFFER_PUSH(&annotation->lines, rest);
  }
}

bool counted_lines_add(Grouper *grouper) {
  const Scope *scope = scope_of(grouper);
  // The counts say nothing of other metrics, nor of cost that a filter has moved to a caller.
  bool is_sampled = scope_metric_is(scope, "samples") || scope_metric_is(scope, "time") ||
                    scope_metric_is(scope, "objects");
  if (!is_sampled || !annotation_count(grouper->annotation) ||
      grouper->annotation->top.profile.sides[NEW].moved != 0)
    return true;
  Buffer memory = {0};
  if (!buffer_zero_extend(&memory, annotation_count(grouper->annotation) * sizeof(Shares)))
    return FAIL_MEMORY(grouper->error);
  Shares *shares = BUFFER_ITEMS(Shares, &memory);
  if (!read_counts(grouper, shares) || find_whole_totals(grouper, shares))
    share_all(grouper, shares);
  buffer_free(&memory);
  return !error_occurred(grouper->error);
}
