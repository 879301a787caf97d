// The function behind `text REGEXP pattern`. The connection owns the patterns that it has compiled.
#ifndef TRACED_SQL_FUNCTIONS_REGEXP_H
#define TRACED_SQL_FUNCTIONS_REGEXP_H

#include "sql/session.h"

// Returns SQLite's status.
int regexp_register(sqlite3 *db, SqlSession *session);

#endif
