// The collation `natural_order`, which sorts "rank 2" before "rank 10". It owns no memory.
#ifndef TRACED_SQL_FUNCTIONS_NATURAL_ORDER_H
#define TRACED_SQL_FUNCTIONS_NATURAL_ORDER_H

#include "sql/session.h"

// Returns SQLite's status.
int natural_order_register(sqlite3 *db, SqlSession *session);

#endif
