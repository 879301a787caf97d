// Runs a user's SQL on a trace, and gives the last statement's rows: as values with query_visit, or
// as text, a batch at a time, with query_write. With a pool the SQL runs in a child process, whose
// rows are streamed back; nothing else differs. Each query runs under its own budget. The owner
// calls query_destroy before closing the trace.
#ifndef TRACED_SQL_QUERY_H
#define TRACED_SQL_QUERY_H

#include "base/progress.h"
#include "export/output.h"
#include "export/rows.h"
#include "sql/process/pool.h"
#include "sql/set_up.h"
#include "store/tracefile/trace.h"

typedef struct Query Query;

typedef struct {
  RowFormat format;
  SqlPool *pool;  // NULL runs the SQL in this process, which a crash then takes down
  // Seconds of processor time; 0 for no limit. Without a pool, it counts all that the process does,
  // and cannot end a single step of SQLite, such as a LIKE on a huge text.
  double time_limit;
  Progress progress;   // only for cancelling: the fraction reported is always 0
  bool with_origins;   // JSON only: adds the member that origins.h describes
  bool *is_invalid;    // if not NULL, it is set when a statement does not compile
  bool only_compiles;  // query_start compiles the first statement, and runs none
  // For Perfetto's client: the file of perfetto/kept_tables.h. Otherwise NULL.
  const char *kept_tables;
  // For a query without a trace: makes the temporary tables that it reads.
  bool (*create_tables)(void *context, SetUp *set_up, Error *error);
  void *context;
} QueryOptions;

// Runs every statement but the last, and prepares the last. `sql` need not outlive the call.
// `trace` is NULL if the options have `create_tables`.
Query *query_start(Trace *trace, Text sql, QueryOptions options, Error *error);

// Appends rows until `out` holds at least `size` bytes or the result is complete. A failure also
// finishes the query, and closes JSON output with an "error" member.
bool query_write(Query *query, Buffer *out, size_t size, Error *error);

// output_flush, under the query's budget. The output can then tell what it holds up while it waits.
bool query_flush(Query *query, Output *output, Error *error);

// Instead of query_write: calls `visit` under the query's budget with the names of the columns, and
// then with each row, until it fails.
typedef bool (*RowVisitor)(void *context, const Value *cells, size_t count, Error *error);
bool query_visit(Query *query, RowVisitor visit, void *context, Error *error);

// The JSON member of `with_origins`, or else an empty text.
Text query_origins(const Query *query);

bool query_is_finished(const Query *query);

// Accepts NULL.
void query_destroy(Query *query);

#endif
