// The input of every analysis, and the number type that analyses add up in. An AnalysisRequest
// borrows all its members.
#ifndef TRACED_ANALYSIS_REQUEST_H
#define TRACED_ANALYSIS_REQUEST_H

#include "analysis/selection.h"
#include "base/progress.h"
#include "store/tracefile/trace.h"

typedef struct {
  Trace *trace;
  Trace *base;  // to compare with, or NULL
  const Selection *selection;
  Progress *progress;  // lets the caller cancel the analysis
} AnalysisRequest;

// The sides of a comparison: the trace and its base.
enum { NEW, BASE };

// A sum of metric values. Sample weights may be fractional, and on x86-64 and AArch64 this type
// also holds every 64-bit integer exactly.
typedef long double Amount;

static inline Amount amount_of(Value number) {
  return number.type == VALUE_REAL      ? number.real
         : number.type == VALUE_INTEGER ? (Amount)number.integer
                                        : 0;
}

// Rounds to the nearest integer, and saturates.
static inline int64_t amount_as_integer(Amount amount) {
  return !(amount < 0x1p63L - 1) ? INT64_MAX : amount <= -0x1p63L ? INT64_MIN : llroundl(amount);
}

// Returns an integer Value if that is exact, and otherwise a real one.
static inline Value amount_value(Amount amount) {
  int64_t integer = amount_as_integer(amount);
  return (Amount)integer == amount ? integer_value(integer) : real_value((double)amount);
}

#endif
