// The boxes of a flame graph that can be seen at a width, top-down or inverted. Their number
// follows the width, not the profile; what is too narrow is folded into its parent, with its exact
// sum. The owner calls flame_free, also after flame_build failed. A Flame must not be moved.
#ifndef TRACED_ANALYSIS_FLAME_H
#define TRACED_ANALYSIS_FLAME_H

#include "analysis/profile.h"

typedef struct {
  // "node.depth" names the box as the selection's `zoom`, for as long as the rest stays the same.
  NodeId node;
  uint32_t depth;  // 0 for the root, which has no item
  ItemId item;
  Tally sides[2];  // `self` is of the stacks that end here
  Amount weight;   // its width: the sizes of its own values and all below it, of both sides
  Amount folded[2];
  Amount folded_weight;
  int64_t folded_count;  // of the children that are left out
  bool matches;          // the selection's search
} Box;

typedef struct {
  CallTree tree;
  Profile profile;
  Buffer boxes;    // Box, depth first, heaviest first. The zoomed one follows its nearest ancestors
  size_t zoomed;   // its index
  Amount matched;  // the total of the stacks that match the search
} Flame;

bool flame_build(Flame *flame, const AnalysisRequest *analysis, Error *error);

void flame_free(Flame *flame);

#endif
