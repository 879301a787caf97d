// Finds text in the values of args, in any case. A text of the form key=value also finds the args
// that have exactly that member. The owner zeroes an ArgsSearch, and calls args_search_free even if
// args_search_run failed.
#ifndef TRACED_ANALYSIS_TIMELINE_ARGS_SEARCH_H
#define TRACED_ANALYSIS_TIMELINE_ARGS_SEARCH_H

#include "base/pattern.h"
#include "base/progress.h"
#include "store/tracefile/event_scan.h"

typedef struct {
  Buffer records;  // a bit set: the records of details that match

  // For args_search.c only.
  Pattern *part;
  Pattern *key;  // both NULL unless the text has an equals sign
  Pattern *value;
  bool may_be_in_integer;
  Buffer text;
  Buffer json;
  Buffer texts;  // bit sets: the matching texts and values of one column
  Buffer values;
} ArgsSearch;

// A pattern for `text` itself in any case: as a part, or as the whole.
Pattern *caseless_pattern(Text text, bool is_whole, Error *error);

// Reads all args once, a chunk at a time, and fills `records`.
bool args_search_run(ArgsSearch *search, Trace *trace, Text text, Progress *progress, Error *error);

// For a slice with two records, since its end event may replace what matched in its begin event.
bool args_search_matches_slice(ArgsSearch *search, const EventScan *slice, Error *error);

void args_search_free(ArgsSearch *search);

#endif
