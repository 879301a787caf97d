// Translates the statements that Perfetto adds to SQLite's, and refuses by name those that have no
// translation. docs/sql.md lists both. Nothing here owns memory.
#ifndef TRACED_SQL_PERFETTO_DIALECT_H
#define TRACED_SQL_PERFETTO_DIALECT_H

#include <sqlite3.h>

#include "base/buffer.h"

// Appends the script to `out` as a C string. Other statements are copied as they are, except that
// with `keeps_tables` they make their tables, views and indexes in the schema of kept_tables.h.
// `db` tells which names are taken, so it must not have any of the user's temporary tables or
// views.
bool dialect_translate(sqlite3 *db, const char *sql, bool keeps_tables, Buffer *out, Error *error);

#endif
