// Assigns each slice to the first lane that has room for it, in logarithmic time. A zeroed Lanes is
// empty. Its owner calls lanes_free, which makes it empty again.
#ifndef TRACED_BUILDER_LANES_H
#define TRACED_BUILDER_LANES_H

#include "base/buffer.h"

typedef struct {
  Buffer stacks;  // for each lane a Buffer of int64_t: the ends of its open slices
  Buffer tree;    // a segment tree of the earliest and latest end of the lanes' innermost slices
} Lanes;

// Slices must be assigned in the order of their starts. A lane has room if it is free at `start`
// or, with `may_nest`, if its innermost slice lasts at least until `end`. Lanes count from 0.
bool lanes_assign(Lanes *lanes, int64_t start, int64_t end, bool may_nest, uint32_t *lane,
                  Error *error);

void lanes_free(Lanes *lanes);

#endif
