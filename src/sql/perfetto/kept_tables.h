// The tables, views and indexes that a Perfetto client keeps from one query to the next. They are
// in an SQLite file of the client's own, which each query attaches. So they need no memory or
// process in between, outlast a query that is killed, and count towards each query's limit on disk
// space.
//
// A view in an attached file cannot read other schemas. So the file only stores it, and a temporary
// view of the same name is what queries read. Nothing here owns memory.
#ifndef TRACED_SQL_PERFETTO_KEPT_TABLES_H
#define TRACED_SQL_PERFETTO_KEPT_TABLES_H

#include <sqlite3.h>

#include "base/buffer.h"

#define KEPT_SCHEMA "kept"

// Appends the SQL that defined what the file holds. The file may be empty.
bool kept_tables_describe(const char *path, Buffer *out, Error *error);

// Call this before the connection gets its authorizer.
bool kept_tables_attach(sqlite3 *db, const char *path, Error *error);

// Makes the temporary views.
bool kept_tables_restore_views(sqlite3 *db, Error *error);

#endif
