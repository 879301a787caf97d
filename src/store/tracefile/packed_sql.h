// Shows the packed tables to SQL, as virtual tables. Each has a module of its own name, so a table
// that an older file lacks still exists, without rows. SQLite owns the tables and cursors.
#ifndef TRACED_STORE_TRACEFILE_PACKED_SQL_H
#define TRACED_STORE_TRACEFILE_PACKED_SQL_H

#include "store/tracefile/packed_page.h"

typedef struct {
  PackedReader *reader;  // NULL for a connection that only creates the tables
  // SQLite offers a column of `(a, b) IN (SELECT ... COLLATE ...)` as a plain =, without that
  // collation. If this is set, conditions on text are therefore left to SQLite.
  bool may_collate_lists;
} PackedOptions;

// The reader must outlive the use of `db`.
bool packed_sql_register(sqlite3 *db, PackedOptions options, Error *error);

bool packed_sql_create_table(sqlite3 *db, StoredTableId table, Error *error);

// Returns whether `sql`, from a file's schema, is a statement of packed_sql_create_table.
bool packed_sql_is_definition(Text sql);

#endif
