// Perfetto's table-valued functions ancestor_slice and descendant_slice. Both return rows in order
// of id, which puts parents first, and neither scans unrelated slices. SQLite owns the tables and
// cursors.
#ifndef TRACED_SQL_TABLES_RELATIVES_TABLE_H
#define TRACED_SQL_TABLES_RELATIVES_TABLE_H

#include "sql/session.h"

// Registers the modules slice_ancestors and slice_descendants. Returns SQLite's status.
int relatives_tables_register(sqlite3 *db, SqlSession *session);

#endif
