// Shows the packed tables to SQL, as virtual tables. Each has a module of its own name, so a table
// that an older file lacks still exists, without rows. SQLite owns the tables and cursors.
#ifndef TRACED_STORE_TRACEFILE_PACKED_SQL_H
#define TRACED_STORE_TRACEFILE_PACKED_SQL_H

#include "store/tracefile/packed_page.h"

// `reader` must outlive the use of `db`. It is NULL for a connection that only creates the tables.
bool packed_sql_register(sqlite3 *db, PackedReader *reader, Error *error);

bool packed_sql_create_table(sqlite3 *db, StoredTableId table, Error *error);

// Returns whether `sql`, from a file's schema, is a statement of packed_sql_create_table.
bool packed_sql_is_definition(Text sql);

#endif
