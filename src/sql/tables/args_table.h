// Perfetto's `args` table. A slice's arg_set_id is the slice's own id. SQLite owns the table and
// its cursors.
#ifndef TRACED_SQL_TABLES_ARGS_TABLE_H
#define TRACED_SQL_TABLES_ARGS_TABLE_H

#include "sql/session.h"

// Registers the module slice_args. Returns SQLite's status.
int args_table_register(sqlite3 *db, SqlSession *session);

#endif
