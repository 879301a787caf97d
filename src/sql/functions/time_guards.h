// Nothing can interrupt a function of SQLite's, and some take far longer than reading their
// arguments does. This puts a guard before those, which refuses a call that could outlast the time
// limit by itself. The connection owns the guards.
#ifndef TRACED_SQL_FUNCTIONS_TIME_GUARDS_H
#define TRACED_SQL_FUNCTIONS_TIME_GUARDS_H

#include "sql/session.h"

// Does nothing unless the thread's budget has a time limit. Returns SQLite's status.
int time_guards_register(sqlite3 *db, SqlSession *session);

#endif
