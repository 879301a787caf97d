// An item is what one row of `top` or one flame graph box stands for: a function, name, file, line
// or module, depending on the grouping. Items interns them, for one trace or for both sides of a
// comparison, and owns copies of their strings.
//
// The owner sets the first three members, zeroes the rest, and calls items_free.
#ifndef TRACED_ANALYSIS_ITEMS_H
#define TRACED_ANALYSIS_ITEMS_H

#include "analysis/selection.h"
#include "base/id_array.h"
#include "base/interner.h"
#include "store/tracefile/frame.h"

typedef uint32_t ItemId;  // from 1

// The first five are ids in Items.strings.
typedef enum {
  ITEM_NAME,
  ITEM_FILE,
  ITEM_MODULE,
  ITEM_CATEGORY,
  ITEM_FUNCTION_FILE,  // only for GROUP_BY_LINE, where ITEM_FILE is that of the line
  ITEM_LINE,
  ITEM_START_LINE,
  ITEM_START_COLUMN,
  ITEM_ADDRESS,  // an id in Items.addresses
  ITEM_FIELD_COUNT
} ItemField;

// All its Buffers are id arrays, so a field that no item has takes no memory.
typedef struct {
  Grouping by;
  bool is_comparison;    // if so, frames are named after their functions, without addresses
  bool keeps_addresses;  // whether they tell lines and frames apart, as an export may need
  uint32_t count;
  ItemId other_categories;  // or 0
  Interner strings;
  Interner addresses;
  Buffer fields[ITEM_FIELD_COUNT];  // by item
  Buffer frame_ids;                 // by item, for GROUP_BY_FRAME
  Buffer first_by_name;             // the first item with each name
  Interner other_keys;              // of the items that share the name of an earlier one
  Buffer other_items;               // by id in `other_keys`
} Items;

// Finds or adds the item for a frame. `frame_id` is the frame's id in its trace, or 0. Returns 0 on
// failure.
ItemId items_add(Items *items, const Frame *frame, Text function_name, uint32_t frame_id,
                 Error *error);

// Finds or adds the item for what the frames of the selected categories spend in calls to frames of
// other categories. Returns 0 on failure.
ItemId items_add_other_categories(Items *items, Error *error);

// Hints, as for an Interner. They are ignored unless items are named after functions or frames.
bool items_expect_names(Items *items, size_t count, Error *error);
void items_prefetch_name(const Items *items, Text name);

static inline uint32_t items_count(const Items *items) { return items->count; }

static inline Text item_name(const Items *items, ItemId id) {
  return interner_key(&items->strings, id_array_get(&items->fields[ITEM_NAME], id));
}

// Returns the fields that all of the item's frames agree on. Its strings are valid until the next
// items_add.
Frame item_frame(const Items *items, ItemId id);

// The same, but with the file of the function instead of that of the line.
Frame item_function(const Items *items, ItemId id);

// Returns the `frame_id` with which the item was first added. Only for GROUP_BY_FRAME.
int64_t item_frame_id(const Items *items, ItemId id);

// Whether the selection's search names the item's function, or matches its name, file or module.
bool item_matches_search(const Items *items, ItemId id, const Selection *selection, Error *error);

void items_free(Items *items);

#endif
