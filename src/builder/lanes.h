// Finds the first of a row of lanes that has room for a slice, in logarithmic time.
// A zeroed Lanes is empty, and its owner calls lanes_free, after which it is empty again.
#ifndef TRACED_BUILDER_LANES_H
#define TRACED_BUILDER_LANES_H

#include "base/buffer.h"

typedef struct {
  Buffer stacks;  // for each lane a Buffer of int64_t: the ends of its open slices
  Buffer tree;    // over the lanes: the earliest and latest end of their innermost slices
} Lanes;

// Slices come in the order of their starts. A lane has room if it is free at `start` or, with
// `may_nest`, if its innermost slice lasts until `end`. Lanes count from 0.
bool lanes_assign(Lanes *lanes, int64_t start, int64_t end, bool may_nest, uint32_t *lane,
                  Error *error);

void lanes_free(Lanes *lanes);

#endif
