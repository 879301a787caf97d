// Finds the table and column that each column of a result comes from, through views, aliases,
// subqueries and common table expressions. It keeps nothing between calls.
#ifndef TRACED_SQL_ORIGINS_H
#define TRACED_SQL_ORIGINS_H

#include <sqlite3.h>

#include "base/json_writer.h"

// Writes the array "origins", with {"table", "column"} for each column of `statement`, or null if
// it is computed or passes through a compound SELECT. `script` is all the SQL that the connection
// has been given. The caller checks the writer's buffer for a failed allocation.
void origins_write(sqlite3_stmt *statement, const char *script, JsonWriter *json);

#endif
