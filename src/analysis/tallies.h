// The values of one metric for each stack, node or row, with an array for each kind of value. A
// zeroed Tallies is empty, and its owner calls tallies_free.
#ifndef TRACED_ANALYSIS_TALLIES_H
#define TRACED_ANALYSIS_TALLIES_H

#include "analysis/amounts.h"

typedef struct {
  Amount self;
  Amount total;
  int64_t count;  // of slices
} Tally;

typedef struct {
  Amounts self;
  Amounts total;
  Amounts count;
} Tallies;

static inline Tally tallies_get(const Tallies *tallies, size_t at) {
  return (Tally){amounts_get(&tallies->self, at), amounts_get(&tallies->total, at),
                 amounts_integer(&tallies->count, at)};
}

static inline bool tallies_check(const Tallies *tallies, Error *error) {
  return amounts_check(&tallies->self, error) && amounts_check(&tallies->total, error) &&
         amounts_check(&tallies->count, error);
}

static inline void tallies_free(Tallies *tallies) {
  amounts_free(&tallies->self);
  amounts_free(&tallies->total);
  amounts_free(&tallies->count);
}

#endif
