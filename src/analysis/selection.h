// What to add up, what to leave out and how to show it: the options that the command line, the HTTP
// routes and SQL share. docs/analysis.md explains each.
// A Selection starts as WHOLE_TRACE and copies what it is given. Its owner calls selection_free.
#ifndef TRACED_ANALYSIS_SELECTION_H
#define TRACED_ANALYSIS_SELECTION_H

#include "base/buffer.h"
#include "base/numbers.h"
#include "base/pattern.h"

typedef enum {
  MATCH_FOCUS,
  MATCH_IGNORE,
  MATCH_HIDE,
  MATCH_SHOW,
  MATCH_SHOW_FROM,
  MATCH_PRUNE_FROM,
  FRAME_FILTER_COUNT,
  MATCH_THREAD = FRAME_FILTER_COUNT,
  MATCH_SOURCE,
  MATCH_HEAP,
  MATCH_SEARCH,
  MATCH_COUNT,
} Match;

// What makes two frames one row or box.
typedef enum {
  GROUP_BY_FUNCTION,
  GROUP_BY_NAME,
  GROUP_BY_FILE,
  GROUP_BY_LINE,
  GROUP_BY_MODULE,
  GROUP_BY_FRAME
} Grouping;

typedef enum { SORT_SELF, SORT_TOTAL, SORT_COUNT, SORT_NAME } TopSort;

enum { MAX_PATTERNS = 32 };  // of focus; the others have no limit

// A text is unset while its buffer has no data.
typedef struct {
  Buffer metric;
  int64_t start;
  int64_t end;  // not included
  int64_t at;   // the moment for live bytes, or NO_TIME
  bool at_peak;
  Buffer patterns[MATCH_COUNT];  // Pattern *
  bool collapse_recursion;
  bool invert;
  bool normalize;
  Grouping by;

  // Of top.
  int64_t limit;  // 0 for all
  TopSort sort;
  bool wide;
  Buffer callers_of;
  Buffer callees_of;
  Buffer in_file;

  // Of a flame graph.
  int64_t width;
  Buffer zoom;
} Selection;

#define WHOLE_TRACE \
  ((Selection){.start = INT64_MIN, .end = INT64_MAX, .at = NO_TIME, .limit = 25, .width = 1200})

// What an option is for, as bits.
enum { FOR_TOP = 1, FOR_FLAME_GRAPH = 2, FOR_EXPORT = 4, FOR_CURVE = 8 };

typedef struct {
  const char *name;  // with hyphens, for which underscores will do
  bool takes_value;  // else it takes none, 1, true, 0 or false
  unsigned uses;
} SelectionOption;

// NULL if there is none.
const SelectionOption *selection_option(Text name);

// Fails with ERROR_USAGE. `value` may be NO_TEXT. Patterns add up; other options replace.
bool selection_set(Selection *selection, Text name, Text value, Error *error);

static inline bool selection_has(const Selection *selection, Match match) {
  return selection->patterns[match].size > 0;
}

// Whether any of its patterns matches.
bool selection_matches(const Selection *selection, Match match, Text text, Error *error);

static inline bool selection_has_range(const Selection *selection) {
  return selection->start != INT64_MIN || selection->end != INT64_MAX;
}

// Whether it changes or drops stacks by their frames.
bool selection_filters_frames(const Selection *selection);

void selection_free(Selection *selection);

#endif
