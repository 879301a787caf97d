// The parent's side of a query that runs in a child process. query.h is its only user. The owner
// calls remote_destroy, which kills the process if the query has not ended.
#ifndef TRACED_SQL_PROCESS_REMOTE_H
#define TRACED_SQL_PROCESS_REMOTE_H

#include "sql/query.h"

typedef struct Remote Remote;

// As query_start. It borrows the options, and appends to `origins`.
Remote *remote_start(const Trace *trace, Text sql, QueryOptions *options, Buffer *origins,
                     Error *error);

// Gives the names of the columns, and then each row, which is valid until the next call. Returns
// false at the end, and on failure.
bool remote_next(Remote *remote, const Value **cells, size_t *count, Error *error);

// Accepts NULL.
void remote_destroy(Remote *remote);

#endif
