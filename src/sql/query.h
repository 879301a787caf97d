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
  double time_limit;   // seconds of work, not counting time between calls; 0 for no limit
  Progress progress;   // only for cancelling: the fraction reported is always 0
  bool with_origins;   // JSON only: adds the member that origins.h describes
  bool *is_invalid;    // if not NULL, it is set when a statement does not compile
  bool only_compiles;  // query_start compiles the first statement, and runs none
  // For a query without a trace: makes the temporary tables that it reads.
  bool (*create_tables)(void *context, sqlite3 *db, Error *error);
  void *context;
} QueryOptions;

// Runs every statement but the last, and prepares the last. `sql` need not outlive the call.
// `trace` is NULL if the options have `create_tables`.
Query *query_start(Trace *trace, Text sql, QueryOptions options, Error *error);

// Appends rows until `out` holds at least `size` bytes or the result is complete. A failure also
// finishes the query, and closes JSON output with an "error" member.
bool query_write(Query *query, Buffer *out, size_t size, Error *error);

// Instead of query_write: calls `visit` under the query's budget with the names of the columns, and
// then with each row, until it fails.
typedef bool (*RowVisitor)(void *context, const Value *cells, size_t count, Error *error);
bool query_visit(Query *query, RowVisitor visit, void *context, Error *error);

bool query_is_finished(const Query *query);

// Accepts NULL.
void query_destroy(Query *query);

#endif
