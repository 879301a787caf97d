// Most of a trace's slices differ from an earlier one only in their name, times and args. A pattern
// is all the other bytes of such an event, so comparing them replaces parsing them.
// A ChromePatterns starts zeroed but for `args_shapes`, which it borrows. It owns nothing.
#ifndef TRACED_FORMATS_CHROME_PATTERNS_H
#define TRACED_FORMATS_CHROME_PATTERNS_H

#include "builder/builder.h"
#include "formats/chrome/fields.h"

enum { PATTERNS_KEPT = 4, MAX_PATTERN_STEPS = 16, MAX_PATTERN_CATEGORY_LENGTH = 96 };

// A complete, begin or end event. Its text is borrowed.
typedef struct {
  Event event;
  int64_t dur;  // NO_TIME if it has none
  TrackId track;
  char phase;
} ChromeSlice;

typedef struct {
  // Each is followed by its field's value, or with FIELD_OTHER by the next at once.
  Gap steps[MAX_PATTERN_STEPS];
  ChromeSlice slice;  // with what the steps do not fill in
  char category[MAX_PATTERN_CATEGORY_LENGTH];
} ChromePattern;

typedef struct {
  ChromePattern patterns[PATTERNS_KEPT];
  size_t learnt;
  size_t last_matched;
  Backoff backoff;  // where many threads take turns, few events are like the last ones
  JsonShapes *args_shapes;
} ChromePatterns;

// `at` is an opening brace, in text padded as for input/json/scan.h. Returns what the event says
// but for its offset, valid until the next call, and moves `at` past it. NULL unless the event is
// strict JSON and fits a pattern. A name with escapes lies in `unescaped`; check that for failure.
ChromeSlice *chrome_match_pattern(ChromePatterns *patterns, const char **at, Buffer *unescaped);

// May keep the event that was split into `fields`, and that meant `slice`, as a pattern.
void chrome_learn_pattern(ChromePatterns *patterns, const ChromeFields *fields,
                          const ChromeSlice *slice);

#endif
