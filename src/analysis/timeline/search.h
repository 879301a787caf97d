// Decides which slices and sampled frames match a search. match_list.h orders and counts them.
#ifndef TRACED_ANALYSIS_TIMELINE_SEARCH_H
#define TRACED_ANALYSIS_TIMELINE_SEARCH_H

#include "analysis/timeline/bit_set.h"
#include "analysis/timeline/timeline.h"
#include "base/progress.h"

typedef enum {
  // The text is a part of these, in any case.
  SEARCH_ALL,
  SEARCH_NAMES,
  SEARCH_CATEGORIES,
  SEARCH_ARGS,

  SEARCH_SLICE_NAMES,  // a part of a slice's name, ignoring only ASCII case
  SEARCH_SAME_SLICES,  // the whole name of a slice, which may be NO_TEXT
  SEARCH_SAME_FRAMES,  // the whole name of a sampled frame
} SearchKind;

typedef struct {
  SearchKind kind;
  Text text;  // not empty, unless it is a whole name
  Progress *progress;
} TimelineSearch;

// Returns the matches, or NULL on failure. The trace owns them, and keeps them for the next search
// that is the same. They are valid until another search.
const SearchMatches *timeline_search(Trace *trace, TimelineSearch search, Error *error);

#endif
