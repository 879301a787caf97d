#include "analysis/profile.h"

#include "analysis/costs.h"
#include "analysis/memory.h"

CallTree profile_tree(const AnalysisRequest *analysis, Grouping by) {
  return (CallTree){.items = {.by = by, .is_comparison = analysis->base != NULL}};
}

static bool grow_tallies(Side *side, const CallTree *tree, Error *error) {
  return buffer_zero_extend(&side->tallies, call_tree_size(tree) * sizeof(Tally)) ||
         FAIL_MEMORY(error);
}

// The context of charge_costs.
typedef struct {
  Side *side;
  CallTree *tree;
  Omission omission;
  Buffer mappings;  // StackMapping; empty until the first batch
} Charging;

// Adds costs to the tallies of their stacks' nodes.
static bool charge_costs(void *context, const CostBatch *costs, Error *error) {
  Charging *charging = context;
  Side *side = charging->side;
  if (!charging->mappings.size && !(filter_stacks(&side->scope, charging->omission, charging->tree,
                                                  &charging->mappings, error) &&
                                    grow_tallies(side, charging->tree, error)))
    return false;
  for (size_t row = 0; row < costs->count; row++) {
    Amount self = cost_self(costs, row);
    const StackMapping *mapping =
        BUFFER_ITEMS(StackMapping, &charging->mappings) + costs->stacks[row];
    Tally *tally = BUFFER_ITEMS(Tally, &side->tallies) + mapping->node;
    if (!mapping->is_omitted) side->unfiltered += self;
    if (mapping->is_kept) tally->self += self;
    if (mapping_shows_slice(mapping)) {
      if (costs->counts) tally->count = wrapping_add(tally->count, costs->counts[row]);
    } else if (mapping->is_kept && mapping->node) {
      side->moved += self;
    }
  }
  return true;
}

static bool charge_slices(Side *side, bool of_overflow, CallTree *tree, Error *error) {
  Charging charging = {side, tree, .omission = of_overflow ? OMIT_ON_OVERFLOW : OMIT_ON_OWN_TRACK};
  bool ok = costs_of_slices(&side->scope, of_overflow, (CostSink){charge_costs, &charging}, error);
  buffer_free(&charging.mappings);
  return ok;
}

static bool charge_samples(Side *side, CallTree *tree, Error *error) {
  int64_t end = side->scope.selection->end;
  if (side->moment != NO_TIME) end = min_int64(end, saturating_add(side->moment, 1));
  Charging charging = {side, tree, .omission = OMIT_NOTHING};
  bool ok = costs_of_samples(&side->scope, end, (CostSink){charge_costs, &charging}, error);
  buffer_free(&charging.mappings);
  return ok;
}

static bool find_moment(Side *side, Error *error) {
  const Scope *scope = &side->scope;
  const Selection *selection = scope->selection;
  side->moment = selection->at;
  if (!selection->at_peak && selection->at == NO_TIME) return true;
  if (!scope_metric_is(scope, "live_bytes")) {
    return FAIL(error, ERROR_USAGE, "at is for the metric live_bytes, not %s", scope->metric.name);
  }
  MemoryPeak peak = {NO_TIME, 0};
  if (selection->at_peak && !memory_over_time(scope, false, NULL, &peak, error)) return false;
  if (selection->at_peak) side->moment = peak.ts;
  return true;
}

static bool add_call_graph_totals(Side *side, Amount *total, Error *error) {
  const Scope *scope = &side->scope;
  if (!scope->has_call_graphs) return true;
  if (selection_has_range(scope->selection)) {
    return FAIL(error, ERROR_USAGE, "a call graph has no timestamps, so it has no time range");
  }
  sqlite3_stmt *rows = db_prepare(scope->trace->db,
                                  "SELECT source_id, self FROM function_totals WHERE metric_id = ?",
                                  VALUES(integer_value(scope->metric.id)), error);
  while (db_step(rows, error)) {
    if (!scope_includes(&scope->sources, sqlite3_column_int64(rows, 0))) continue;
    *total += amount_of(db_column(rows, 1));
    side->unfiltered += amount_of(db_column(rows, 1));
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

static bool tally_side(Side *side, CallTree *tree, Error *error) {
  if (!find_moment(side, error)) return false;
  if (scope_metric_is(&side->scope, "duration") &&
      !(charge_slices(side, false, tree, error) && charge_slices(side, true, tree, error)))
    return false;
  return charge_samples(side, tree, error) && grow_tallies(side, tree, error) &&
         add_call_graph_totals(side, &BUFFER_ITEMS(Tally, &side->tallies)->total, error);
}

static void scale_and_sum_totals(Side *side, const CallTree *tree) {
  Tally *tallies = BUFFER_ITEMS(Tally, &side->tallies);
  tallies[0].total *= side->scale;
  side->unfiltered *= side->scale;
  side->moved *= side->scale;
  for (size_t id = BUFFER_COUNT(Tally, &side->tallies); id-- > 0;) {
    tallies[id].self *= side->scale;
    tallies[id].total += tallies[id].self;
    if (id) tallies[call_tree_node(tree, (NodeId)id).parent].total += tallies[id].total;
  }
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

bool profile_build(Profile *profile, const AnalysisRequest *analysis, Text metric, CallTree *tree,
                   Error *error) {
  const Selection *selection = analysis->selection;
  *profile = (Profile){tree, analysis->base ? 2 : 1, .sides = {{.scale = 1}, {.scale = 1}}};
  Side *sides = profile->sides;
  if (!metric.size) metric = buffer_text(&selection->metric);
  if (!metric.size && (selection->at_peak || selection->at != NO_TIME)) metric = TEXT("live_bytes");
  if (selection->normalize && !analysis->base) {
    return FAIL(error, ERROR_USAGE, "normalize needs a base to compare with");
  }
  if (!scope_open(&sides[NEW].scope, analysis, analysis->trace, metric, error) ||
      (analysis->base && !open_base(profile, analysis, error))) {
    return false;
  }
  if (!profile_metric(profile)->id) {
    return FAIL(error, ERROR_USAGE,
                "the trace has nothing to add up: no samples, allocations or slices on threads");
  }
  if (analysis->base && !match_sides(profile, analysis, error)) return false;
  for (int i = 0; i < profile->side_count; i++) {
    if (!tally_side(&sides[i], tree, error)) return false;
  }
  if (selection->normalize && sides[NEW].unfiltered != 0) {
    sides[NEW].scale = sides[BASE].unfiltered / sides[NEW].unfiltered;
  }
  for (int i = 0; i < profile->side_count; i++) scale_and_sum_totals(&sides[i], tree);
  return call_tree_link(tree, error);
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
  return selection_filters_frames(values->scope.selection)
             ? values->unfiltered - profile_tally(profile, side, 0).total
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
  if (profile->side_count > BASE) {
    profile_put_amount(profile, json, "base_total", profile_tally(profile, BASE, 0).total);
    profile_put_amount(profile, json, "base_removed", removed(profile, BASE));
  }
  int64_t moment = profile->sides[NEW].moment;
  if (moment != NO_TIME) json_put_int_as_string(json, "at", moment);
}

void profile_format_amount(const Profile *profile, Amount amount, Buffer *out) {
  JsonWriter json = json_writer(out);
  profile_put_amount(profile, &json, NULL, amount);
}

static void add_amount(const Profile *profile, const char *before, Amount amount, const char *after,
                       Buffer *out) {
  buffer_add(out, text_of(before));
  profile_format_amount(profile, amount, out);
  buffer_add(out, text_of(after));
}

void profile_summary_text(const Profile *profile, Buffer *out) {
  const Side *side = &profile->sides[NEW];
  Tally root = profile_tally(profile, NEW, 0);
  buffer_printf(out, "%s (%s)", side->scope.metric.name, side->scope.metric.unit);
  if (side->moment != NO_TIME) buffer_printf(out, " at %lld", (long long)side->moment);
  add_amount(profile, ": ", root.total, " in all", out);
  if (root.self != 0) add_amount(profile, ", of which ", root.self, " without a stack", out);
  if (profile->side_count > BASE) {
    add_amount(profile, ", against ", profile_tally(profile, BASE, 0).total, " in the base", out);
  }
  if (selection_filters_frames(side->scope.selection) && side->unfiltered != 0) {
    add_amount(profile, "; filters removed ", removed(profile, NEW), " of ", out);
    add_amount(profile, "", side->unfiltered, "", out);
    buffer_printf(out, " (%.1f%%)", (double)(100 * removed(profile, NEW) / side->unfiltered));
    if (side->moved != 0)
      buffer_printf(out, " and charged %.1f%% to callers",
                    (double)(100 * side->moved / side->unfiltered));
  }
}

void profile_free(Profile *profile) {
  matching_destroy(profile->matching);
  profile->matching = NULL;
  for (size_t i = 0; i < COUNT_OF(profile->sides); i++) {
    scope_free(&profile->sides[i].scope);
    buffer_free(&profile->sides[i].tallies);
  }
}
