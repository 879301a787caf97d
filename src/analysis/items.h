// The distinct things that rows and boxes stand for: functions, names, files, lines or modules,
// of one trace or two. Items starts zeroed but for its first two members, and copies what it is
// given. Its owner calls items_free.
#ifndef TRACED_ANALYSIS_ITEMS_H
#define TRACED_ANALYSIS_ITEMS_H

#include "analysis/selection.h"
#include "base/interner.h"
#include "store/tracefile/frame.h"

typedef uint32_t ItemId;  // from 1

typedef struct {
  Grouping by;
  bool compares;  // so it does not matter where a function starts, or where its module lies
  Interner strings;
  Interner keys;
  Buffer shown;
} Items;

// `frame_id` is the frame's in its trace, if there is one. 0 on failure.
ItemId items_add(Items *items, Frame frame, Text function_name, int64_t frame_id, Error *error);

static inline uint32_t items_count(const Items *items) { return interner_count(&items->keys); }

// What all of the item's frames have in common. Valid until the next items_add.
Frame item_frame(const Items *items, ItemId id);

// The first frame that it was added for.
int64_t item_frame_id(const Items *items, ItemId id);

// Whether a pattern matches the frame's name, file or module, as in pprof.
bool frame_matches(const Selection *selection, Match match, const Frame *frame, Error *error);

void items_free(Items *items);

#endif
