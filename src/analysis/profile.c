#include "analysis/profile.h"

#include "analysis/costs.h"
#include "analysis/estimate/estimate.h"
#include "analysis/memory.h"
#include "base/quantity.h"

CallTree profile_tree(const AnalysisRequest *analysis, Grouping by) {
  return (CallTree){.items = {.by = by, .is_comparison = analysis->base != NULL}};
}

// The costs of one kind of event, before the frame filters.
typedef struct {
  Tallies by_stack;  // without totals
  bool has_any;
} StackCosts;

static bool add_stack_costs(void *context, const CostBatch *batch, Error *error) {
  StackCosts *costs = context;
  Tallies *by_stack = &costs->by_stack;
  costs->has_any = true;
  for (size_t row = 0; row < batch->count; row++) {
    size_t stack = (size_t)batch->stacks[row];
    if (batch->reals) {
      amounts_add(&by_stack->self, stack, cost_self(batch, row));
    } else {
      amounts_add_integer(&by_stack->self, stack, batch->selfs[row]);
    }
    if (batch->counts) amounts_add_integer(&by_stack->count, stack, batch->counts[row]);
  }
  return tallies_check(by_stack, error);
}

// For a side that has no values yet, and nodes that are the stacks. Leaves `by_stack` empty.
static void move_to_nodes(Side *side, Tallies *by_stack) {
  Amount unfiltered = 0;
  for (size_t stack = 0; stack < by_stack->self.count; stack++) {
    unfiltered += amounts_get(&by_stack->self, stack);
  }
  side->unfiltered = unfiltered;
  side->tallies = *by_stack;
  *by_stack = (Tallies){0};
}

static void charge_nodes(Side *side, Tallies *by_stack, const StackMappings *mappings,
                         const CallTree *tree) {
  if (mappings->is_identity && !side->tallies.self.values.data &&
      !side->tallies.count.values.data) {
    move_to_nodes(side, by_stack);
    return;
  }
  Amount unfiltered = side->unfiltered;
  for (size_t stack = 0; stack < mappings->count; stack++) {
    StackMapping mapping = stack_mapping(mappings, (int64_t)stack);
    if (!mapping.is_omitted) unfiltered += amounts_get(&by_stack->self, stack);
    if (!mapping.is_kept) continue;
    amounts_add_from(&side->tallies.self, mapping.node, &by_stack->self, stack);
    if (mapping_shows_slice(mapping)) {
      amounts_add_from(&side->tallies.count, mapping.node, &by_stack->count, stack);
    } else if (mapping.node &&
               call_tree_node(tree, mapping.node).item == tree->items.other_categories) {
      side->nested += amounts_get(&by_stack->self, stack);
    } else if (mapping.node) {
      side->moved += amounts_get(&by_stack->self, stack);
    }
  }
  side->unfiltered = unfiltered;
}

// Filters the stacks and adds their costs to the tallies of their nodes. Frees `costs`.
static bool charge_costs(Side *side, StackCosts *costs, Omission omission, CallTree *tree,
                         Error *error) {
  StackMappings mappings = {0};
  if (costs->has_any && !error_occurred(error) &&
      filter_stacks(&side->scope, omission, tree, &mappings, error)) {
    charge_nodes(side, &costs->by_stack, &mappings, tree);
  }
  stack_mappings_free(&mappings);
  tallies_free(&costs->by_stack);
  return tallies_check(&side->tallies, error) && !error_occurred(error);
}

static bool charge_slices(Side *side, bool of_overflow, CallTree *tree, Error *error) {
  const Scope *scope = &side->scope;
  // The tree has the same nodes for an empty time range as for any other.
  StackCosts costs = {.has_any = selection_has_range(scope->selection) &&
                                 may_have_slice_costs(scope, of_overflow)};
  costs_of_slices(scope, of_overflow, (CostSink){add_stack_costs, &costs}, error);
  return charge_costs(side, &costs, of_overflow ? OMIT_ON_OVERFLOW : OMIT_ON_OWN_TRACK, tree,
                      error);
}

static bool charge_samples(Side *side, CallTree *tree, Error *error) {
  int64_t end = side->scope.selection->end;
  if (side->moment != NO_TIME) end = min_int64(end, saturating_add(side->moment, 1));
  Selection selection = *side->scope.selection;  // shallow copies
  Scope scope = side->scope;
  scope.selection = &selection;
  if (selection.peak_counts_earlier) selection.start = INT64_MIN;
  StackCosts costs = {0};
  costs_of_samples(&scope, end, (CostSink){add_stack_costs, &costs}, error);
  return charge_costs(side, &costs, OMIT_NOTHING, tree, error);
}

static bool find_moment(Side *side, Error *error) {
  const Scope *scope = &side->scope;
  const Selection *selection = scope->selection;
  side->moment = selection->at;
  if (!selection->at_peak && selection->at == NO_TIME) return true;
  if (!scope_metric_is(scope, "live_bytes")) {
    return FAIL(error, ERROR_USAGE, "at is for the metric live_bytes, not %s", scope->metric.name);
  }
  if (!selection->at_peak) return true;
  MemoryPeak peak;
  bool ok = memory_over_time(scope, selection->peak_counts_earlier, NULL, &peak, error);
  side->moment = peak.ts;
  return ok;
}

static bool add_call_graph_totals(Side *side, Error *error) {
  const Scope *scope = &side->scope;
  sqlite3_stmt *rows = db_prepare(scope->trace->db,
                                  "SELECT source_id, self FROM function_totals WHERE metric_id = ?",
                                  VALUES(integer_value(scope->metric.id)), error);
  while (db_step(rows, error)) {
    if (!scope_includes(&scope->sources, sqlite3_column_int64(rows, 0))) continue;
    amounts_add(&side->tallies.total, 0, amount_of(db_column(rows, 1)));
    side->unfiltered += amount_of(db_column(rows, 1));
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

static bool charge_estimate(Side *side, CallTree *tree, Error *error) {
  Estimate estimate;
  StackMappings mappings = {0};
  bool ok = estimate_stacks(&estimate, &side->scope, error) &&
            filter_estimated_stacks(&side->scope, &estimate.stacks, tree, &mappings, error);
  if (ok) charge_nodes(side, &(Tallies){.self = estimate.self}, &mappings, tree);
  side->estimated = estimate.whole;
  stack_mappings_free(&mappings);
  estimate_free(&estimate);
  return ok && tallies_check(&side->tallies, error);
}

static bool charge_call_graphs(Side *side, bool estimates, CallTree *tree, Error *error) {
  if (!side->scope.has_call_graphs) return true;
  if (selection_has_range(side->scope.selection)) {
    return FAIL(error, ERROR_USAGE, "a call graph has no timestamps, so it has no time range");
  }
  return estimates ? charge_estimate(side, tree, error) : add_call_graph_totals(side, error);
}

static bool tally_side(Side *side, bool estimates, CallTree *tree, Error *error) {
  if (!find_moment(side, error)) return false;
  if (scope_metric_is(&side->scope, "duration") &&
      !(charge_slices(side, false, tree, error) && charge_slices(side, true, tree, error)))
    return false;
  return charge_samples(side, tree, error) && charge_call_graphs(side, estimates, tree, error);
}

static void scale_amounts(Amounts *amounts, Amount scale) {
  for (size_t at = 0; at < amounts->count; at++) {
    amounts_set(amounts, at, amounts_get(amounts, at) * scale);
  }
}

static void normalize(Side *side, Amount base_unfiltered) {
  if (side->unfiltered == 0) return;
  side->scale = base_unfiltered / side->unfiltered;
  side->unfiltered *= side->scale;
  side->estimated *= side->scale;
  side->moved *= side->scale;
  side->nested *= side->scale;
  scale_amounts(&side->tallies.self, side->scale);
  scale_amounts(&side->tallies.total, side->scale);
}

// Returns the base's time that is as long after its start as `time` is after the trace's.
static int64_t time_in_base(const AnalysisRequest *analysis, int64_t time) {
  if (time == INT64_MIN || time == INT64_MAX) return time;  // not given
  Amount shifted =
      (Amount)time - (Amount)analysis->trace->start_ts + (Amount)analysis->base->start_ts;
  return min_int64(max_int64(amount_as_integer(shifted), INT64_MIN + 1), INT64_MAX - 1);
}

static bool open_base(Profile *profile, const AnalysisRequest *analysis, Error *error) {
  Selection *selection = &profile->base_selection;
  *selection = *analysis->selection;
  selection->start = time_in_base(analysis, selection->start);
  selection->end = time_in_base(analysis, selection->end);
  selection->at = time_in_base(analysis, selection->at);
  AnalysisRequest of_base = *analysis;
  of_base.selection = selection;

  const Metric *metric = profile_metric(profile);
  Scope *base = &profile->sides[BASE].scope;
  return scope_open(base, &of_base, analysis->base, text_of(metric->name), error) &&
         (!strcmp(metric->unit, base->metric.unit) ||
          FAIL(error, ERROR_USAGE, "%s is in %s, but in the base it is in %s", metric->name,
               metric->unit, base->metric.unit));
}

static bool match_sides(Profile *profile, const AnalysisRequest *analysis, Error *error) {
  profile->matching = matching_create(analysis, profile->tree->items.by, error);
  for (int side = NEW; side <= BASE; side++) {
    profile->sides[side].scope.matching = profile->matching;
    profile->sides[side].scope.side = side;
  }
  return profile->matching != NULL;
}

Text profile_metric_name(const Selection *selection) {
  bool has_moment = selection->at_peak || selection->at != NO_TIME;
  return !selection->metric.size && has_moment ? TEXT("live_bytes")
                                               : buffer_text(&selection->metric);
}

static bool check_has_metric(const Metric *metric, Error *error) {
  return metric->id ||
         FAIL(error, ERROR_USAGE,
              "the trace has nothing to add up: no samples, allocations or slices on threads");
}

bool profile_find_metric(Trace *trace, Text name, Metric *metric, Error *error) {
  AnalysisRequest whole = {trace, .selection = &WHOLE_TRACE};
  Scope scope;
  bool ok = scope_open(&scope, &whole, trace, name, error);
  *metric = scope.metric;
  scope_free(&scope);
  return ok && check_has_metric(metric, error);
}

bool metric_check_unit(const Metric *metric, const Metric *first, Error *error) {
  return !strcmp(metric->unit, first->unit) ||
         FAIL(error, ERROR_USAGE, "%s is in %s, but in the first trace it is in %s", metric->name,
              metric->unit, first->unit);
}

static bool build(Profile *profile, const AnalysisRequest *analysis, Text metric, bool estimates,
                  CallTree *tree, Error *error) {
  const Selection *selection = analysis->selection;
  *profile = (Profile){tree, analysis->base ? 2 : 1, selection_filters_frames(selection),
                       .sides = {{.scale = 1}, {.scale = 1}}};
  Side *sides = profile->sides;
  if (!metric.size) metric = profile_metric_name(selection);
  if (!scope_open(&sides[NEW].scope, analysis, analysis->trace, metric, error) ||
      (analysis->base && !open_base(profile, analysis, error))) {
    return false;
  }
  if (!check_has_metric(profile_metric(profile), error)) return false;
  if (analysis->base && !match_sides(profile, analysis, error)) return false;
  for (int i = 0; i < profile->side_count; i++) {
    if (!unmatched_add(&profile->unmatched, &sides[i].scope, i == BASE, error) ||
        !tally_side(&sides[i], estimates, tree, error)) {
      return false;
    }
    profile->is_estimated |= estimates && sides[i].scope.has_call_graphs;
  }
  if (selection->normalize) normalize(&sides[NEW], sides[BASE].unfiltered);
  for (int i = 0; i < profile->side_count; i++) {
    if (!call_tree_sum_totals(tree, &sides[i].tallies, error)) return false;
  }
  return true;
}

bool profile_build(Profile *profile, const AnalysisRequest *analysis, Text metric, CallTree *tree,
                   Error *error) {
  return build(profile, analysis, metric, false, tree, error);
}

bool profile_build_estimating(Profile *profile, const AnalysisRequest *analysis, CallTree *tree,
                              Error *error) {
  return build(profile, analysis, NO_TEXT, true, tree, error);
}

bool profile_check_stacks(const Profile *profile, Error *error) {
  return scope_check_stacks(&profile->sides[NEW].scope, error) &&
         scope_check_stacks(&profile->sides[BASE].scope, error);
}

Value profile_value(const Profile *profile, Amount amount) {
  return profile->sides[NEW].scale == 1 ? amount_value(amount)
                                        : integer_value(amount_as_integer(amount));
}

static Amount removed(const Profile *profile, int side) {
  const Side *values = &profile->sides[side];
  return profile->has_frame_filters ? values->unfiltered - profile_tally(profile, side, 0).total
                                    : 0;
}

void profile_put_amount(const Profile *profile, JsonWriter *json, const char *key, Amount amount) {
  json_put_value(json, key, profile_value(profile, amount));
}

void profile_summary_json(const Profile *profile, JsonWriter *json) {
  json_put_string(json, "metric", profile_metric(profile)->name);
  json_put_string(json, "unit", profile_metric(profile)->unit);
  profile_put_amount(profile, json, "total", profile_tally(profile, NEW, 0).total);
  profile_put_amount(profile, json, "removed", removed(profile, NEW));
  profile_put_amount(profile, json, "stackless", profile_tally(profile, NEW, 0).self);
  if (profile->sides[NEW].nested != 0) {
    profile_put_amount(profile, json, "other_categories", profile->sides[NEW].nested);
  }
  if (profile->side_count > BASE) {
    profile_put_amount(profile, json, "base_total", profile_tally(profile, BASE, 0).total);
    profile_put_amount(profile, json, "base_removed", removed(profile, BASE));
  }
  if (profile->is_estimated) {
    json_put_bool(json, "estimated", true);
    profile_put_amount(profile, json, "estimated_total", profile->sides[NEW].estimated);
  }
  int64_t moment = profile->sides[NEW].moment;
  if (moment != NO_TIME) json_put_int_as_string(json, "at", moment);
  unmatched_put(&profile->unmatched, json);
}

void profile_format_amount(const Profile *profile, Amount amount, Buffer *out) {
  JsonWriter json = json_writer(out);
  profile_put_amount(profile, &json, NULL, amount);
}

typedef struct {
  const Profile *profile;
  bool is_rounded;
  Buffer *out;
} Sentence;

static void add_amount(Sentence sentence, const char *before, Amount amount, const char *after) {
  buffer_add(sentence.out, text_of(before));
  if (sentence.is_rounded) {
    buffer_add(sentence.out,
               text_of(format_amount(amount, profile_metric(sentence.profile)->unit).text));
  } else {
    profile_format_amount(sentence.profile, amount, sentence.out);
  }
  buffer_add(sentence.out, text_of(after));
}

void profile_summary_figures(const Profile *profile, bool is_rounded, Buffer *out) {
  Sentence sentence = {profile, is_rounded, out};
  const Side *side = &profile->sides[NEW];
  Tally root = profile_tally(profile, NEW, 0);
  if (side->moment != NO_TIME) buffer_printf(out, " at %lld", (long long)side->moment);
  add_amount(sentence, ": ", root.total, " in all");
  if (root.self != 0) add_amount(sentence, ", of which ", root.self, " without a stack");
  if (side->nested != 0) {
    add_amount(sentence, ", of which ", side->nested, " in calls to other categories");
  }
  if (profile->side_count > BASE) {
    add_amount(sentence, ", against ", profile_tally(profile, BASE, 0).total, " in the base");
  }
  if (profile->is_estimated) {
    buffer_add(out, TEXT("; stacks are estimated from a call graph, not measured"));
  }
  if (profile->has_frame_filters && side->unfiltered != 0) {
    add_amount(sentence, "; filters removed ", removed(profile, NEW), " of ");
    add_amount(sentence, "", side->unfiltered, "");
    buffer_printf(out, " (%.1f%%)", (double)(100 * removed(profile, NEW) / side->unfiltered));
    if (side->moved != 0)
      buffer_printf(out, " and charged %.1f%% to callers",
                    (double)(100 * side->moved / side->unfiltered));
  }
}

void profile_summary_text(const Profile *profile, Buffer *out) {
  buffer_printf(out, "%s (%s)", profile_metric(profile)->name, profile_metric(profile)->unit);
  profile_summary_figures(profile, false, out);
}

void profile_detach(Profile *profile) {
  matching_destroy(profile->matching);
  profile->matching = NULL;
  profile->base_selection = (Selection){0};
  for (size_t i = 0; i < COUNT_OF(profile->sides); i++) {
    Scope *scope = &profile->sides[i].scope;
    Metric metric = scope->metric;
    scope_free(scope);
    *scope = (Scope){.metric = metric};
  }
}

void profile_free(Profile *profile) {
  profile_detach(profile);
  for (size_t i = 0; i < COUNT_OF(profile->sides); i++) tallies_free(&profile->sides[i].tallies);
}
