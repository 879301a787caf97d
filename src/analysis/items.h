// An item is what one row of `top` or one flame graph box stands for: a function, name, file, line
// or module, depending on the grouping. Items interns them, for one trace or for both sides of a
// comparison, and owns copies of their strings.
//
// The owner sets the first two members, zeroes the rest, and calls items_free.
#ifndef TRACED_ANALYSIS_ITEMS_H
#define TRACED_ANALYSIS_ITEMS_H

#include "analysis/selection.h"
#include "base/interner.h"
#include "store/tracefile/frame.h"

typedef uint32_t ItemId;  // from 1

typedef struct {
  Grouping by;
  bool is_comparison;  // if so, frames are named after their functions, without addresses
  Interner strings;
  Interner keys;
  Buffer records;
} Items;

// Finds or adds the item for a frame. `frame_id` is the frame's id in its trace, or 0. Returns 0 on
// failure.
ItemId items_add(Items *items, Frame frame, Text function_name, int64_t frame_id, Error *error);

static inline uint32_t items_count(const Items *items) { return interner_count(&items->keys); }

// Returns the fields that all of the item's frames agree on. Its strings are valid until the next
// items_add.
Frame item_frame(const Items *items, ItemId id);

// Returns the `frame_id` with which the item was first added.
int64_t item_frame_id(const Items *items, ItemId id);

// Whether a pattern matches the frame's name, file or module, as in pprof.
bool frame_matches(const Selection *selection, Match match, const Frame *frame, Error *error);

void items_free(Items *items);

#endif
