// Splits the boxes of a flame graph into their children. An inverted tree can be as large as all
// stacks written out in full, so a box's children are computed only when they are needed.
//
// Top-down, a box is simply one node. Inverted, it stands for the nodes that have a self value and
// whose stacks end in the box's path. These are its members.
//
// The owner of a Splitter sets its first two members, zeroes the rest, and calls splitter_free.
#ifndef TRACED_ANALYSIS_FLAME_SPLIT_H
#define TRACED_ANALYSIS_FLAME_SPLIT_H

#include "analysis/flame.h"

// A box that has not been split yet. It can be split or entered only once.
typedef struct {
  Box box;
  size_t first;  // a range of Splitter.members; for the root, of node ids
  size_t end;
} PendingBox;

typedef struct {
  const Flame *flame;  // top-down, its tree must be linked
  bool is_inverted;
  Buffer members;
  // What follows is used while one inverted box is split.
  Buffer moved;        // the members of its children
  Buffer items;        // ItemId: those of its children
  Buffer sizes;        // an id array, by item: the number of members
  Buffer child_index;  // an id array, by item: 1 + the index among the children that are kept
  Amounts weights;     // by item
  Amounts totals[2];   // by side and item
} Splitter;

// Boxes from an earlier root can no longer be split once this one is.
PendingBox splitter_root(const Splitter *splitter);

// Appends a PendingBox to `children` for each child of at least `min_weight`, and folds the others
// into the parent.
bool splitter_split(Splitter *splitter, PendingBox *parent, Amount min_weight, Buffer *children,
                    Error *error);

// Replaces a box with its child for `item`. The weight is 0 if there is no such child.
bool splitter_enter(Splitter *splitter, PendingBox *box, ItemId item, Error *error);

void splitter_free(Splitter *splitter);

#endif
