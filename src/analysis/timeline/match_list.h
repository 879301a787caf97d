// Orders, counts and pages the matches of a search, in memory that does not grow with their number.
// The owner zeroes a MatchList, and calls match_list_free even after a failure.
#ifndef TRACED_ANALYSIS_TIMELINE_MATCH_LIST_H
#define TRACED_ANALYSIS_TIMELINE_MATCH_LIST_H

#include "analysis/timeline/search.h"
#include "store/tracefile/event_scan.h"

// A slice, or a frame that samples share.
typedef struct {
  int64_t ts;
  int64_t dur;
  int64_t id;  // 0 for a frame, which has the next two members instead
  int64_t thread;
  int64_t stack;
} SearchMatch;

// Ties go by time, then by id, thread and stack. A descending order reverses them too.
typedef struct {
  bool by_duration;
  bool is_descending;
  Bounds dur;                 // only these matches count, except in the histogram
  const SearchMatch *anchor;  // any slice or frame, or NULL for the start of the list
  size_t limit;               // of the page
  bool has_histogram;
  Progress *progress;
} MatchListOptions;

typedef struct {
  Bounds dur;
  int64_t count;
} DurationBin;

typedef struct {
  int64_t count;
  int64_t total_dur;
  Bounds dur;  // the shortest and the longest

  int64_t before_anchor;
  int64_t longer_than_anchor;
  bool has_anchor;       // whether it is a match
  SearchMatch previous;  // before the anchor, if any is
  SearchMatch next;      // after the anchor, if any is
  SearchMatch first;
  SearchMatch last;

  Buffer page;       // SearchMatch: the first ones after the anchor
  Buffer histogram;  // DurationBin: ascending, and without gaps
} MatchList;

bool match_list_build(MatchList *list, Trace *trace, const SearchMatches *matches,
                      MatchListOptions options, Error *error);

void match_list_free(MatchList *list);

#endif
