// The values of one metric on a call tree, after a selection: for a trace and, in a comparison, for
// its base. A Profile borrows its tree, so several can share one. It points into itself, so it
// must not be moved. The owner calls profile_free, even if profile_build failed:
//
//     CallTree tree = profile_tree(analysis, GROUP_BY_FUNCTION);
//     Profile profile;
//     if (profile_build(&profile, analysis, NO_TEXT, &tree, error)) {
//       Amount total = profile_tally(&profile, NEW, 0).total;  // node 0 is the root
//     }
//     profile_free(&profile);
//     call_tree_free(&tree);
#ifndef TRACED_ANALYSIS_PROFILE_H
#define TRACED_ANALYSIS_PROFILE_H

#include "analysis/filter.h"
#include "analysis/unmatched.h"

// One side of a comparison: the trace (NEW) or its base (BASE).
typedef struct {
  Scope scope;
  Tallies tallies;    // by node. The root's `self` is the cost without a stack
  Amount unfiltered;  // the total before the frame filters
  Amount moved;       // the cost that the filters moved from removed frames to their callers
  Amount nested;      // the cost of the calls from the selected categories to others
  Amount estimated;   // the part of `unfiltered` whose stacks are estimated
  Amount scale;       // the factor that normalizing applied to the values
  int64_t moment;     // the time at which live bytes are taken, or NO_TIME
} Side;

typedef struct {
  CallTree *tree;  // borrowed
  int side_count;
  bool has_frame_filters;
  bool is_estimated;  // some stacks, on either side, were estimated from a call graph
  Side sides[2];
  Unmatched unmatched;       // of both sides
  Matching *matching;        // NULL without a base
  Selection base_selection;  // a shallow copy of the selection, with times on the base's clock
} Profile;

// Adds nodes to `tree` as needed. An empty `metric` means the selection's. Sources without stacks
// count only in the root's total.
bool profile_build(Profile *profile, const AnalysisRequest *analysis, Text metric, CallTree *tree,
                   Error *error);

// For a flame graph: the same, but sources without stacks get estimated ones. Whatever shows the
// result must say so if `is_estimated` is set.
bool profile_build_estimating(Profile *profile, const AnalysisRequest *analysis, CallTree *tree,
                              Error *error);

// The metric that a selection asks for or implies. Empty for the trace's default.
Text profile_metric_name(const Selection *selection);

// Finds the metric of that name, or the default one, and fails as profile_build would without it.
bool profile_find_metric(Trace *trace, Text name, Metric *metric, Error *error);

// Fails unless `metric` has the unit that it has in the first of several traces.
bool metric_check_unit(const Metric *metric, const Metric *first, Error *error);

// Returns an empty tree for the request, with frames grouped by `by`.
CallTree profile_tree(const AnalysisRequest *analysis, Grouping by);

// Fails with ERROR_NEEDS_STACKS if either side includes a source without stacks.
bool profile_check_stacks(const Profile *profile, Error *error);

// Lets the profile outlive its request. Of its scopes, only the metrics stay.
void profile_detach(Profile *profile);

static inline const Metric *profile_metric(const Profile *profile) {
  return &profile->sides[NEW].scope.metric;
}

// Returns zeros for BASE if there is no base, and for nodes added after profile_build.
static inline Tally profile_tally(const Profile *profile, int side, NodeId node) {
  return tallies_get(&profile->sides[side].tallies, node);
}

// The node's self value, minus that in the base.
static inline Amount profile_self(const Profile *profile, NodeId node) {
  return amounts_get(&profile->sides[NEW].tallies.self, node) -
         amounts_get(&profile->sides[BASE].tallies.self, node);
}

// Converts an amount for display. The amounts of a normalized profile are rounded to integers.
Value profile_value(const Profile *profile, Amount amount);

// Write profile_value() of an amount, as JSON or as plain text.
void profile_put_amount(const Profile *profile, JsonWriter *json, const char *key, Amount amount);
void profile_format_amount(const Profile *profile, Amount amount, Buffer *out);

// Writes the metric, its unit, its totals and what is unmatched as members of the current object.
void profile_summary_json(const Profile *profile, JsonWriter *json);

// Appends the summary as a sentence for the user.
void profile_summary_text(const Profile *profile, Buffer *out);

// Appends the part of that sentence which follows the metric. It holds no text from the trace.
void profile_summary_figures(const Profile *profile, bool is_rounded, Buffer *out);

void profile_free(Profile *profile);

#endif
