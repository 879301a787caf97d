// Random traces and selections, and what the one makes of the other, worked out naively on stacks
// that are spelled out. Anything returned lives until the test ends.
#ifndef TRACED_TESTS_UNIT_SUPPORT_MODEL_H
#define TRACED_TESTS_UNIT_SUPPORT_MODEL_H

#include "analysis/profile.h"
#include "support/analyses.h"

enum { MAX_MODEL_DEPTH = 7, MODEL_THREADS = 2, MODEL_END = 120 };

// A stack with what it is charged.
typedef struct {
  const Frame *frames[MAX_MODEL_DEPTH];
  int depth;
  int64_t value;
  int64_t count;
} Spelled;

typedef struct {
  bool of_slices;
  Buffer *events;
  Trace *trace;
} Model;

// Of slices, or else of samples.
Model random_model(bool of_slices);

// Patterns are plain words, and NULL where there is none.
typedef struct {
  const char *filters[FRAME_FILTER_COUNT][2];
  bool collapses;
  Grouping by;
  bool compares;
  int thread;  // 0 for all
  int64_t start;
  int64_t end;
} Choice;

Choice random_choice(void);
const char *choice_options(const Choice *choice);

// Spelled: what is left of each stack. `unfiltered` is their total before the frame filters.
Buffer *spell_out(const Model *model, const Choice *choice, int64_t *unfiltered);

// What makes frames one row or box, for a frame of the model and for an item.
const char *frame_key(const Choice *choice, const Frame *frame);
const char *item_key(const Choice *choice, const Items *items, ItemId item);

typedef struct {
  const char *key;
  Tally sides[2];
} Sum;

// Finds or adds one in a buffer of them. Valid until the next is added.
Sum *sum_for(Buffer *sums, const char *key);

// A Chrome trace with args, flows, counters and allocations. Each slice has its own `id` arg.
// Without `overlaps` all slices nest. `members` come first in its object, each with its comma.
Text random_chrome_trace(const char *members, bool overlaps);

#endif
