// The analysis options that the command line, the HTTP routes and SQL share: what to add up, what
// to leave out and how to show it. docs/analysis.md explains each. A Selection owns copies of its
// values:
//
//     Selection selection = WHOLE_TRACE;
//     bool ok = selection_set(&selection, TEXT("hide"), TEXT("^lib"), error);
//     selection_free(&selection);
#ifndef TRACED_ANALYSIS_SELECTION_H
#define TRACED_ANALYSIS_SELECTION_H

#include "analysis/identity.h"
#include "base/interner.h"
#include "base/numbers.h"
#include "base/pattern.h"

// The options whose values are patterns. The frame filters come first. A category or rank is
// exact, and is turned into a pattern for a frame's category or a source's label.
typedef enum {
  MATCH_FOCUS,
  MATCH_IGNORE,
  MATCH_HIDE,
  MATCH_SHOW,
  MATCH_SHOW_FROM,
  MATCH_PRUNE_FROM,
  MATCH_HIDE_WITHOUT_LINE,
  MATCH_CATEGORY,
  FRAME_FILTER_COUNT,
  MATCH_THREAD = FRAME_FILTER_COUNT,
  MATCH_SOURCE,
  MATCH_RANK,
  MATCH_HEAP,
  MATCH_SEARCH,
  MATCH_COUNT,
} Match;

// Which frames are grouped into one row or box.
typedef enum {
  GROUP_BY_FUNCTION,
  GROUP_BY_NAME,
  GROUP_BY_FILE,
  GROUP_BY_LINE,
  GROUP_BY_MODULE,
  GROUP_BY_FRAME
} Grouping;

typedef enum { SORT_SELF, SORT_TOTAL, SORT_COUNT, SORT_NAME } TopSort;

enum { MAX_FOCUS_PATTERNS = 32 };  // other patterns are unlimited

// One value of such an option. It has either a pattern or an identity.
typedef struct {
  Pattern *pattern;
  IdentityFilter *identity;
  uint32_t value;  // as it was given, in Selection.values
} Criterion;

// A text option is unset while its buffer's `data` is NULL.
typedef struct {
  Buffer metric;
  int64_t start;
  int64_t end;  // exclusive
  int64_t at;   // the moment for live bytes, or NO_TIME
  bool at_peak;
  bool peak_counts_earlier;      // what was allocated before `start` counts too
  Buffer criteria[MATCH_COUNT];  // Criterion
  Interner values;
  bool collapse_recursion;
  bool invert;
  bool normalize;
  Grouping by;
  // Equal for two selections that were given the same options in the same order, apart from those
  // that only say how to lay out a flame graph. Presets are expanded.
  Buffer profile_key;

  // Options of `top`.
  int64_t limit;  // 0 for all
  TopSort sort;
  bool wide;
  bool definitions;
  Buffer callers_of;
  Buffer callees_of;
  IdentityFilter *pivot;  // if the value of one of those two is an identity
  Buffer in_file;

  // Options of flame graphs.
  int64_t width;
  Buffer zoom;
} Selection;

#define WHOLE_TRACE \
  ((Selection){.start = INT64_MIN, .end = INT64_MAX, .at = NO_TIME, .limit = 25, .width = 1200})

// The analyses that accept an option, as bit flags. FOR_CURVE is the memory curve.
enum { FOR_TOP = 1, FOR_FLAME_GRAPH = 2, FOR_EXPORT = 4, FOR_CURVE = 8, FOR_ANNOTATION = 16 };

typedef struct {
  const char *name;  // spelled with hyphens; underscores are accepted too
  bool takes_value;  // false for a switch, which may be given 1, true, 0 or false
  unsigned uses;     // FOR_ flags; none for an option that only presets have
} SelectionOption;

// Returns NULL for an unknown name.
const SelectionOption *selection_option(Text name);

// Sets an option. `value` may be NO_TEXT. Repeated patterns accumulate, and any other option
// replaces its earlier value. A bad name or value fails with ERROR_USAGE.
bool selection_set(Selection *selection, Text name, Text value, Error *error);

static inline bool selection_has(const Selection *selection, Match match) {
  return selection->criteria[match].size > 0;
}

static inline size_t selection_count(const Selection *selection, Match match) {
  return BUFFER_COUNT(Criterion, &selection->criteria[match]);
}

static inline const Criterion *selection_criterion(const Selection *selection, Match match,
                                                   size_t index) {
  return BUFFER_ITEMS(Criterion, &selection->criteria[match]) + index;
}

// Whether any pattern of the option `match` matches `text`. Not for one that takes identities.
bool selection_matches(const Selection *selection, Match match, Text text, Error *error);

// The value that the option's criterion number `index` was made from.
static inline Text selection_value(const Selection *selection, Match match, size_t index) {
  return interner_key(&selection->values, selection_criterion(selection, match, index)->value);
}

// Whether `rank` lets through a source with this label, as it does all if it was not given.
static inline bool selection_has_rank(const Selection *selection, Text label, Error *error) {
  return !selection_has(selection, MATCH_RANK) ||
         selection_matches(selection, MATCH_RANK, label, error);
}

static inline bool selection_has_range(const Selection *selection) {
  return selection->start != INT64_MIN || selection->end != INT64_MAX;
}

// Whether the selection has any frame filter.
bool selection_filters_frames(const Selection *selection);

void selection_free(Selection *selection);

#endif
