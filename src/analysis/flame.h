// Lays out the boxes of a flame graph, top-down or inverted, that are visible at a given width.
// Their number depends on that width, not on the size of the profile: boxes narrower than a pixel
// are folded into their parent, which keeps their exact sum.
//
// The owner calls flame_free, even if flame_build failed. A Flame points into itself, so it must
// not be moved.
#ifndef TRACED_ANALYSIS_FLAME_H
#define TRACED_ANALYSIS_FLAME_H

#include "analysis/profile.h"

typedef struct {
  // "NODE.DEPTH" is the box's id for the `zoom` option. It stays valid while the other options stay
  // the same.
  NodeId node;
  uint32_t depth;  // 0 for the root, which has no item
  ItemId item;
  Tally sides[2];    // by NEW and BASE; `self` covers the stacks that end here
  Amount weight;     // the width: the sum of absolute self values in the subtree, on both sides
  Amount folded[2];  // the total of the folded children, by side
  Amount folded_weight;
  int64_t folded_count;  // the number of folded children
  bool matches;          // whether the selection's search matches the item
} Box;

typedef struct {
  CallTree tree;
  Profile profile;
  bool is_built_inverted;
  // By node: `total` is the weight. These are the profile's own values, unless it has a base or
  // negative values.
  const Tallies *weights;
  Tallies absolute_values;
  Buffer boxes;       // Box, depth first and heaviest first
  size_t zoomed;      // the index of the zoomed box; the root and its nearest ancestors precede it
  Amount matched[2];  // by side: the total of the stacks that match the search
  Box match;  // only the `node` and `depth` of a heavy match, even a folded one; 0 if there is none
} Flame;

// The result borrows nothing from the request.
bool flame_build(Flame *flame, const AnalysisRequest *analysis, Error *error);

// An estimate is made for one direction.
static inline bool flame_suits_direction(const Flame *flame, const Selection *selection) {
  return !flame->profile.is_estimated || flame->is_built_inverted == selection->invert;
}

// Replaces the boxes, for a request with the same traces, the same Selection.profile_key, and a
// direction that suits the flame.
bool flame_lay_out_again(Flame *flame, const AnalysisRequest *analysis, Error *error);

void flame_free(Flame *flame);

#endif
