// Direct implementations of SQLite's LIKE, GLOB, instr and replace for common arguments. They save
// time_guards.h from calling the original function through a second connection. Each returns false,
// without setting a result, if the arguments need the original. Nothing here owns memory.
#ifndef TRACED_SQL_FUNCTIONS_FAST_PATHS_H
#define TRACED_SQL_FUNCTIONS_FAST_PATHS_H

#include "sql/session.h"

bool fast_like(sqlite3_context *context, sqlite3_value **argv);
bool fast_glob(sqlite3_context *context, sqlite3_value **argv);
bool fast_instr(sqlite3_context *context, sqlite3_value **argv);
bool fast_replace(sqlite3_context *context, sqlite3_value **argv);

#endif
