// Runs a user's SQL on a trace, and writes the last statement's rows a batch at a time.
// Its work runs under a budget of its own. The owner calls query_destroy before closing the trace.
#ifndef TRACED_SQL_QUERY_H
#define TRACED_SQL_QUERY_H

#include "base/progress.h"
#include "export/rows.h"
#include "store/tracefile/trace.h"

typedef struct Query Query;

typedef struct {
  RowFormat format;
  double time_limit;  // seconds spent working, not waiting for the reader; 0 for no limit
  Progress progress;  // can cancel it; the share done is always 0
} QueryOptions;

// Runs all but the last statement. Copies `sql`.
Query *query_start(Trace *trace, Text sql, QueryOptions options, Error *error);

// Appends rows until `out` holds at least `size` bytes or the result is complete. After a failure
// the query is finished too, and JSON has been closed with an "error" member.
bool query_write(Query *query, Buffer *out, size_t size, Error *error);

bool query_is_finished(const Query *query);

// Accepts NULL.
void query_destroy(Query *query);

#endif
