// A reference model for the analyses. It generates random traces and selections, and computes the
// expected results naively, on stacks that are plain arrays of frames. Results live until the test
// ends.
#ifndef TRACED_TESTS_UNIT_SUPPORT_MODEL_H
#define TRACED_TESTS_UNIT_SUPPORT_MODEL_H

#include "analysis/profile.h"
#include "support/analyses.h"

enum { MAX_MODEL_DEPTH = 7, MODEL_THREADS = 2, MODEL_END = 120 };

// A stack as an array of frames, root first, with its self value and slice count.
typedef struct {
  const Frame *frames[MAX_MODEL_DEPTH];
  int depth;
  int64_t value;
  int64_t count;
} ModelStack;

typedef struct {
  bool of_slices;
  Buffer *events;
  Trace *trace;
} Model;

// Generates a trace of slices if `of_slices` is set, and otherwise of samples.
Model random_model(bool of_slices);

// The model's form of a Selection. Patterns are plain words, and unused ones are NULL.
typedef struct {
  const char *filters[FRAME_FILTER_COUNT][2];
  bool collapses;
  Grouping by;
  bool is_comparison;
  int thread;  // 0 for all
  int64_t start;
  int64_t end;
} ModelSelection;

ModelSelection random_selection(void);
const char *selection_as_options(const ModelSelection *selection);

// Returns a ModelStack for each event that the selection keeps, after the frame filters.
// `unfiltered` receives the total before those filters.
Buffer *filtered_stacks(const Model *model, const ModelSelection *selection, int64_t *unfiltered);

// Return the key that groups frames into one row or box, for a model frame and for an item.
const char *frame_key(const ModelSelection *selection, const Frame *frame);
const char *item_key(const ModelSelection *selection, const Items *items, ItemId item);

typedef struct {
  const char *key;
  Tally sides[2];
} Sum;

// Finds or adds the Sum for `key`. The pointer is valid until another is added.
Sum *sum_for(Buffer *sums, const char *key);

// Generates a Chrome trace with args, flows, counters and allocations. Each slice has a unique `id`
// arg. Without `overlaps`, all slices nest. `members` is inserted at the start of the top-level
// object, and must be empty or end in a comma.
Text random_chrome_trace(const char *members, bool overlaps);

#endif
