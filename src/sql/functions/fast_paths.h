// SQLite's LIKE, GLOB, instr and replace for their usual arguments, which spares
// sql/functions/time_guards.h a detour. Each is false, having done nothing, if only the original
// knows what to make of the arguments. Nothing here owns memory.
#ifndef TRACED_SQL_FUNCTIONS_FAST_PATHS_H
#define TRACED_SQL_FUNCTIONS_FAST_PATHS_H

#include "sql/session.h"

bool fast_like(sqlite3_context *context, sqlite3_value **argv);
bool fast_glob(sqlite3_context *context, sqlite3_value **argv);
bool fast_instr(sqlite3_context *context, sqlite3_value **argv);
bool fast_replace(sqlite3_context *context, sqlite3_value **argv);

#endif
