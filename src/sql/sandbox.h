// A SQLite connection for untrusted SQL, which can read the trace and use temporary tables, and do
// nothing else. The caller closes it before the session ends.
#ifndef TRACED_SQL_SANDBOX_H
#define TRACED_SQL_SANDBOX_H

#include "sql/session.h"

// If the session has no trace, there are no tables, and only the functions that need none. When the
// sandbox refuses a statement, it stores the reason in the session's error.
sqlite3 *sandbox_open(SqlSession *session, Error *error);

// Prepares the connection for Perfetto's client, whose tables are in the file `kept_tables`.
bool sandbox_admit_client(sqlite3 *db, SqlSession *session, const char *kept_tables, Error *error);

// The callback type of sqlite3_set_authorizer.
typedef int (*SqlAuthorizer)(void *context, int action, const char *first, const char *second,
                             const char *database, const char *view);

// Prepares `sql` with `inspect` as its authorizer, without running it. Returns false if `inspect`
// denies anything, or if the statement is invalid.
bool sandbox_inspect(sqlite3 *db, SqlSession *session, const char *sql, SqlAuthorizer inspect,
                     void *context);

// Sets the directory where large sorts and temporary tables spill, for the whole process. Call it
// before any query.
void sandbox_set_temporary_directory(const char *directory);

#endif
