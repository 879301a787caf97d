// A connection on which anyone's SQL may run: it can read the trace and use temporary tables, and
// nothing else. The caller closes it before the session ends.
#ifndef TRACED_SQL_SANDBOX_H
#define TRACED_SQL_SANDBOX_H

#include "sql/session.h"

// When the sandbox refuses a statement, it says why in the session's fault.
sqlite3 *sandbox_open(SqlSession *session, Error *error);

// As for sqlite3_set_authorizer.
typedef int (*Inspector)(void *context, int action, const char *first, const char *second,
                         const char *database, const char *view);

// Shows `inspect` what a statement would do, without running it. False if that denies anything, or
// if the statement is wrong.
bool sandbox_inspect(sqlite3 *db, SqlSession *session, const char *sql, Inspector inspect,
                     void *context);

// Where large sorts and temporary tables spill, for the whole process. Call it before any query.
void sandbox_set_temporary_directory(const char *directory);

#endif
