// Perfetto's table-valued functions for the slices above and below one slice. Both give their rows
// by id, which is outermost first, and read no others.
#ifndef TRACED_SQL_TABLES_RELATIVES_TABLE_H
#define TRACED_SQL_TABLES_RELATIVES_TABLE_H

#include "sql/session.h"

// Registers the modules slice_ancestors and slice_descendants. Returns SQLite's status.
int relatives_tables_register(sqlite3 *db, SqlSession *session);

#endif
