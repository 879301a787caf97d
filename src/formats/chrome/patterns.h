// The fast path for slices. Most differ from an earlier one only in their name, times and args. A
// pattern holds all the other bytes of such an event, so these are compared instead of parsed. A
// ChromePatterns starts zeroed except for `args_shapes`, which it borrows.
#ifndef TRACED_FORMATS_CHROME_PATTERNS_H
#define TRACED_FORMATS_CHROME_PATTERNS_H

#include "base/backoff.h"
#include "builder/builder.h"
#include "formats/chrome/fields.h"
#include "formats/chrome/times.h"

enum { PATTERNS_KEPT = 4, MAX_PATTERN_STEPS = 16, MAX_PATTERN_CATEGORY_LENGTH = 96 };

// A complete, begin or end event. Its text is borrowed.
typedef struct {
  Event event;
  int32_t ts_residue;  // as in ChromeTime
  ChromeTime dur;
  TrackId track;
  FlowRole correlation_role;  // see correlations.h
  char phase;
} ChromeSlice;

typedef struct {
  // Each gap is followed by its field's value or, if that is FIELD_OTHER, directly by the next gap.
  Gap steps[MAX_PATTERN_STEPS];
  ChromeSlice slice;  // the fields that do not vary
  char category[MAX_PATTERN_CATEGORY_LENGTH];
} ChromePattern;

typedef struct {
  ChromePattern patterns[PATTERNS_KEPT];
  size_t learned_count;
  size_t last_matched;
  Backoff backoff;  // few events match when many threads are interleaved
  JsonShapes *args_shapes;
} ChromePatterns;

// Matches the event at `*at`, in text padded as for input/json/scan.h, and moves `*at` past it.
// Returns the slice without its offset, valid until the next call, or NULL unless the event is
// strict JSON and fits a pattern. A name with escapes is stored in `unescaped`, which the caller
// checks for failure.
ChromeSlice *chrome_match_pattern(ChromePatterns *patterns, const char **at, Buffer *unescaped);

// Learns a pattern from an event that was parsed into `fields` and `slice`, if it is suitable.
void chrome_learn_pattern(ChromePatterns *patterns, const ChromeFields *fields,
                          const ChromeSlice *slice);

#endif
