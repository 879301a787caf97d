// Corrects the order of slices that start at the same time. They are sorted longest first, which
// would put `tick` inside `work`, although the file has it before `work` began:
//
//     X tick 5 dur 0, B work 5, E work 9
//
// So an empty slice or an instant takes the sort key of the next begin event in the file.
// A Ties starts zeroed except for `state` and `slices`, which it borrows. Its owner calls
// ties_free.
#ifndef TRACED_BUILDER_TIES_H
#define TRACED_BUILDER_TIES_H

#include "builder/build_state.h"

typedef struct {
  BuildState *state;
  Sorter *slices;  // SliceRecord

  Buffer tied;  // SliceRecord: those of one track and time
  size_t taken;
  const SliceRecord *following;  // the record after `tied`, which the sorter still holds
  bool has_begun;
} Ties;

// Like sorter_next on `slices`.
const SliceRecord *ties_next(Ties *ties, Error *error);

void ties_free(Ties *ties);

#endif
