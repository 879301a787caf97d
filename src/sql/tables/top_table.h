// `traced top` as a table-valued function: top('metric=samples', 'hide=/gems/'). In a join it is
// recomputed only when its options change, and looks rows up by name without a scan. SQLite owns
// the table and its cursors.
#ifndef TRACED_SQL_TABLES_TOP_TABLE_H
#define TRACED_SQL_TABLES_TOP_TABLE_H

#include "sql/session.h"

// Registers top as an eponymous virtual table. Returns SQLite's status.
int top_table_register(sqlite3 *db, SqlSession *session);

#endif
