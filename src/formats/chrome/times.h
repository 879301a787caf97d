// Converts the file's microseconds to nanoseconds. Some producers write finer times, such as XLA's
// picoseconds. Rounding a start and a duration separately could then push a child's end past its
// parent's, so a slice's end is rounded instead. Nothing here owns memory.
#ifndef TRACED_FORMATS_CHROME_TIMES_H
#define TRACED_FORMATS_CHROME_TIMES_H

#include "input/json/number.h"

enum { MICROSECOND_DIGITS = 3 };

typedef struct {
  int64_t ns;       // rounded, or NO_TIME
  int32_t residue;  // the exact time minus `ns`, in billionths of a nanosecond
} ChromeTime;

// Rounds to the nearest nanosecond. Half a picosecond is added first, so that 0.4999999, as a
// printed double may have it, goes the same way as 0.5.
static inline int chrome_round_billionths(int64_t billionths) {
  enum { HALF = BILLION / 2 + BILLION / 2000 };
  int64_t raised = billionths + HALF;
  return (int)(raised / BILLION - (raised % BILLION < 0));
}

// `value` is JSON, and may be quoted. Gives NO_TIME if it is no number or does not fit.
ChromeTime chrome_time(Text value);

// For a string that chrome_time refuses, such as "10,5". Gives NO_TIME unless it is a number with a
// decimal comma.
ChromeTime chrome_time_with_comma(Text value);

// The time from the rounded start to the rounded end. A negative or absent `dur` stays as it is.
static inline int64_t chrome_duration(int32_t start_residue, ChromeTime dur) {
  if (!dur.residue || dur.ns < 0) return dur.ns;
  int carry = chrome_round_billionths((int64_t)start_residue + dur.residue);
  return max_int64(saturating_add(dur.ns, carry), 0);
}

#endif
