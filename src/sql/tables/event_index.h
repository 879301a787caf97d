// Answers the repeated scans of a plan from a transient index, which holds copies of the events.
// The plan owns the index. A zeroed IndexProbe has no matches, and its owner calls
// index_probe_free.
#ifndef TRACED_SQL_TABLES_EVENT_INDEX_H
#define TRACED_SQL_TABLES_EVENT_INDEX_H

#include "sql/tables/event_plan.h"

typedef struct {
  IndexMatches matches;
  Buffer gathered;  // const int64_t *: the matches of an IN list, in reverse order
} IndexProbe;

// Looks up the arguments of xFilter, and first builds the index if that is due. Returns false if
// the caller should scan instead, and on failure.
bool index_probe_start(IndexProbe *probe, ScanPlan *plan, sqlite3_value **argv,
                       SqlSession *session);

// Returns the next match in order of id, as a record of event_copy.h, or NULL at the end. A match
// may have other keys with the same hash.
const int64_t *index_probe_next(IndexProbe *probe);

void index_probe_free(IndexProbe *probe);

#endif
