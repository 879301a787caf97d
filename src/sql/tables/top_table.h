// `traced top` as a table-valued function: top('metric=samples', 'hide=/gems/'). In a join it is
// worked out again only when its options change, and finds rows by name without a scan.
#ifndef TRACED_SQL_TABLES_TOP_TABLE_H
#define TRACED_SQL_TABLES_TOP_TABLE_H

#include "sql/session.h"

// Registers the module top, which is its own table. Returns SQLite's status.
int top_table_register(sqlite3 *db, SqlSession *session);

#endif
