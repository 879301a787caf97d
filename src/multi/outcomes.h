// What became of each trace of a TraceSet: its summary, or why it failed. The list spills to a
// scratch file. A zeroed Outcomes is empty and must not be moved once it is used. Its owner calls
// outcomes_free.
#ifndef TRACED_MULTI_OUTCOMES_H
#define TRACED_MULTI_OUTCOMES_H

#include "base/spool.h"
#include "export/output.h"
#include "multi/trace_set.h"

typedef struct {
  size_t count;
  size_t failed;
  Spool spool;
  Error spool_failure;
} Outcomes;

// `summary` has further JSON members for a trace that did not fail, as for json_put_members.
bool outcomes_add(Outcomes *outcomes, const TraceSet *set, const TraceJob *job, Text summary,
                  Error *error);

// Writes the member "traces". If `json` writes to an Output, pass that too, and otherwise NULL.
bool outcomes_put_json(const Outcomes *outcomes, JsonWriter *json, Output *output, Error *error);

// Calls `visit` with "NAME (ID): MESSAGE" for each trace that failed. The text is NUL-terminated.
typedef bool (*FailureVisitor)(void *context, Text message, Error *error);
bool outcomes_visit_failures(const Outcomes *outcomes, FailureVisitor visit, void *context,
                             Error *error);

// Fails if any trace did, saying how many, and naming the first.
bool outcomes_check(const Outcomes *outcomes, Error *error);

// Leaves the list empty and usable.
void outcomes_free(Outcomes *outcomes);

#endif
