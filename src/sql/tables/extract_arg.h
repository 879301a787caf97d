// Perfetto's function extract_arg(arg_set_id, key). SQLite owns its state.
#ifndef TRACED_SQL_TABLES_EXTRACT_ARG_H
#define TRACED_SQL_TABLES_EXTRACT_ARG_H

#include "sql/session.h"

// Returns SQLite's status.
int extract_arg_register(sqlite3 *db, SqlSession *session);

#endif
