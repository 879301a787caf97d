// Guards for slow SQL functions. SQLite cannot interrupt a running function, and some built-in ones
// take far more than linear time. Each of those is overridden by a guard, which estimates the
// call's worst case and refuses it if that alone exceeds the time limit. The connection owns the
// guards.
#ifndef TRACED_SQL_FUNCTIONS_TIME_GUARDS_H
#define TRACED_SQL_FUNCTIONS_TIME_GUARDS_H

#include "sql/session.h"

// Does nothing unless the thread's budget has a time limit. Returns SQLite's status.
int time_guards_register(sqlite3 *db, SqlSession *session);

// The same guard, for code that matches a LIKE or GLOB pattern itself.
bool time_guards_allow_match(const char *function, size_t pattern_size, size_t text_size,
                             Error *error);

#endif
