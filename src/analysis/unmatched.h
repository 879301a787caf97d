// Finds the values of `rank`, `source`, `thread`, `heap` and `category` that match nothing in a
// trace, and says what there is instead. That is no failure: the analysis just finds less, or
// nothing. An Unmatched starts zeroed and owns nothing.
#ifndef TRACED_ANALYSIS_UNMATCHED_H
#define TRACED_ANALYSIS_UNMATCHED_H

#include "analysis/scope.h"
#include "base/json_writer.h"

typedef struct {
  // Empty if every value matches. It quotes the trace's text, so escape it as an Error's message.
  char message[sizeof((Error){0}).message];
  bool selects_nothing;  // none of an option's values matches, in the trace or in the base
} Unmatched;

// Adds what the scope's selection does not match in its trace.
bool unmatched_add(Unmatched *unmatched, const Scope *scope, bool is_base, Error *error);

// The same for the trace and the base of a request. A Profile has this already.
bool unmatched_find(Unmatched *unmatched, const AnalysisRequest *analysis, Error *error);

// For a caller to whom an empty selection is a failure: fails with ERROR_NOT_FOUND and the message.
static inline bool unmatched_check(const Unmatched *unmatched, Error *error) {
  return !unmatched->selects_nothing || FAIL(error, ERROR_NOT_FOUND, "%s", unmatched->message);
}

// Writes the message, if there is one, as the member "unmatched" of the current object.
void unmatched_put(const Unmatched *unmatched, JsonWriter *json);

// Writes the message, if there is one, to standard error.
void unmatched_log(const Unmatched *unmatched);

#endif
