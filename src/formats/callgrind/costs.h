// Adds up the costs of a callgrind file by source line and by call site. Its memory grows only with
// the distinct lines and sites. The owner sets `reading`, zeroes the rest, and calls
// callgrind_costs_free. Ids count from 1, and a function that returns one returns 0 on failure.
#ifndef TRACED_FORMATS_CALLGRIND_COSTS_H
#define TRACED_FORMATS_CALLGRIND_COSTS_H

#include "base/numbers.h"
#include "formats/callgrind/cost_line.h"
#include "formats/callgrind/hinted_pairs.h"
#include "formats/reader.h"

// A Buffer as an array of int64_t in which any index is valid, and starts as 0.
static inline int64_t sum_at(const Buffer *sums, size_t at) {
  return at < BUFFER_COUNT(int64_t, sums) ? BUFFER_ITEMS(int64_t, sums)[at] : 0;
}

static inline void add_to_sum(Buffer *sums, size_t at, int64_t value, Error *error) {
  if (!value || !(buffer_zero_extend(sums, (at + 1) * sizeof value) || FAIL_MEMORY(error))) return;
  assert(sums->data);
  BUFFER_ITEMS(int64_t, sums)[at] = saturating_add(BUFFER_ITEMS(int64_t, sums)[at], value);
}

// The sums of one event.
typedef struct {
  Buffer by_line;  // self costs
  Buffer by_site;  // inclusive costs
  // By function: self and inclusive costs, apart from those that are known to lie within another
  // call of the same function.
  Buffer outermost;
} EventSums;

typedef struct {
  const Reading *reading;
  HintedPairs origins;    // pairs of file and object
  HintedPairs functions;  // pairs of name and origin
  HintedPairs places;     // pairs of function and the file of its lines, which inlining changes
  HintedPairs lines;      // pairs of place and line number
  HintedPairs sites;      // pairs of line and called function
  Buffer call_counts;     // by site
  EventSums events[MAX_CALLGRIND_EVENTS];
} CallgrindCosts;

static inline uint32_t callgrind_function(CallgrindCosts *costs, StringId name, StringId object,
                                          StringId file) {
  Error *error = costs->reading->error;
  uint32_t origin = hinted_pairs_add(&costs->origins, (Pair){file, object}, error);
  return origin ? hinted_pairs_add(&costs->functions, (Pair){name, origin}, error) : 0;
}

static inline uint32_t callgrind_line(CallgrindCosts *costs, uint32_t place, uint64_t number) {
  Pair line = {place, number <= UINT32_MAX ? (uint32_t)number : 0};
  return hinted_pairs_add(&costs->lines, line, costs->reading->error);
}

static inline uint32_t callgrind_site(CallgrindCosts *costs, uint32_t line, uint32_t callee) {
  return hinted_pairs_add(&costs->sites, (Pair){line, callee}, costs->reading->error);
}

static inline void callgrind_costs_free(CallgrindCosts *costs) {
  hinted_pairs_free(&costs->origins);
  hinted_pairs_free(&costs->functions);
  hinted_pairs_free(&costs->places);
  hinted_pairs_free(&costs->lines);
  hinted_pairs_free(&costs->sites);
  for (EventSums *sums = costs->events; sums < costs->events + MAX_CALLGRIND_EVENTS; sums++) {
    BUFFERS_FREE(&sums->by_line, &sums->by_site, &sums->outermost);
  }
  buffer_free(&costs->call_counts);
}

#endif
