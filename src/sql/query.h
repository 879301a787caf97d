// Runs a user's SQL on a trace, and writes the last statement's rows a batch at a time. Each query
// runs under its own budget. The owner calls query_destroy before closing the trace.
#ifndef TRACED_SQL_QUERY_H
#define TRACED_SQL_QUERY_H

#include "base/progress.h"
#include "export/rows.h"
#include "store/tracefile/trace.h"

typedef struct Query Query;

typedef struct {
  RowFormat format;
  double time_limit;  // seconds of work, not counting time between calls; 0 for no limit
  Progress progress;  // only for cancelling: the fraction reported is always 0
} QueryOptions;

// Runs every statement but the last, and prepares the last. `sql` need not outlive the call.
Query *query_start(Trace *trace, Text sql, QueryOptions options, Error *error);

// Appends rows until `out` holds at least `size` bytes or the result is complete. A failure also
// finishes the query, and closes JSON output with an "error" member.
bool query_write(Query *query, Buffer *out, size_t size, Error *error);

bool query_is_finished(const Query *query);

// Accepts NULL.
void query_destroy(Query *query);

#endif
