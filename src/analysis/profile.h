// A call tree with values: one metric of a trace, and of its base, after a selection.
// The owner calls profile_free, also after profile_build failed.
#ifndef TRACED_ANALYSIS_PROFILE_H
#define TRACED_ANALYSIS_PROFILE_H

#include "analysis/filter.h"
#include "base/json_writer.h"

typedef struct {
  Amount self;
  Amount total;
  int64_t count;  // of slices
} Tally;

// The trace, or its base.
typedef struct {
  Scope scope;
  Buffer tallies;     // Tally, by node. The root's own is what has no stack
  Amount unfiltered;  // the total before the frame filters
  Amount moved;       // by them, from a frame that is gone to one of its callers
  Amount scale;       // what normalizing has multiplied its values by
  int64_t moment;     // that live bytes are of, or NO_TIME
} Side;

enum { NEW, BASE };

typedef struct {
  CallTree *tree;  // borrowed, and linked
  int side_count;
  Side sides[2];
} Profile;

// Adds the nodes that it needs to `tree`. An empty `metric` is the selection's. Sources without
// stacks count in the root's total alone; scope_check_stacks tells whether there are any.
bool profile_build(Profile *profile, const AnalysisRequest *analysis, Text metric, CallTree *tree,
                   Error *error);

// An empty tree for a question.
CallTree profile_tree(const AnalysisRequest *analysis, Grouping by);

bool profile_check_stacks(const Profile *profile, Error *error);

static inline const Metric *profile_metric(const Profile *profile) {
  return &profile->sides[NEW].scope.metric;
}

// Zeros for a base that there is not, and for nodes added since.
static inline Tally profile_tally(const Profile *profile, int side, NodeId node) {
  const Buffer *tallies = &profile->sides[side].tallies;
  return node < BUFFER_COUNT(Tally, tallies) ? BUFFER_ITEMS(Tally, tallies)[node] : (Tally){0};
}

// The node's own value, less the base's.
static inline Amount profile_self(const Profile *profile, NodeId node) {
  return profile_tally(profile, NEW, node).self - profile_tally(profile, BASE, node).self;
}

// An amount as it is shown: rounded, if normalizing has made a fraction of it.
Value profile_value(const Profile *profile, Amount amount);

// Write profile_value() of an amount, as JSON or as plain text.
void profile_put_amount(const Profile *profile, JsonWriter *json, const char *key, Amount amount);
void profile_format_amount(const Profile *profile, Amount amount, Buffer *out);

// Writes the metric, its unit and its totals as members of the current object.
void profile_summary_json(const Profile *profile, JsonWriter *json);

// The same as a sentence.
void profile_summary_text(const Profile *profile, Buffer *out);

void profile_free(Profile *profile);

#endif
