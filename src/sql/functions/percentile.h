// The aggregates median(x) and percentile(x, p), which interpolate as SQLite's own extension does.
// Each group owns a Sorter until SQLite finalizes the group, so memory does not grow with the rows.
#ifndef TRACED_SQL_FUNCTIONS_PERCENTILE_H
#define TRACED_SQL_FUNCTIONS_PERCENTILE_H

#include "sql/session.h"

// Returns SQLite's status.
int percentile_register(sqlite3 *db, SqlSession *session);

#endif
