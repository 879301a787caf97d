// Perfetto's functions of time: the bounds of the trace, and its module time.conversion. Nothing
// here owns memory.
#ifndef TRACED_SQL_FUNCTIONS_PERFETTO_TIMES_H
#define TRACED_SQL_FUNCTIONS_PERFETTO_TIMES_H

#include "sql/session.h"

// Both return SQLite's status. The conversions do not use `session`.
int trace_bounds_register(sqlite3 *db, SqlSession *session);
int time_conversions_register(sqlite3 *db, SqlSession *session);

#endif
