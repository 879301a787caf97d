// The table missing_symbols, with a row for each module of store/tracefile/missing_symbols.h.
// SQLite owns the table and its cursors.
#ifndef TRACED_SQL_TABLES_MISSING_SYMBOLS_TABLE_H
#define TRACED_SQL_TABLES_MISSING_SYMBOLS_TABLE_H

#include "sql/session.h"

int missing_symbols_table_register(sqlite3 *db, SqlSession *session);

#endif
