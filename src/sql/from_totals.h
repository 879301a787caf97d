// Answers a query from the totals that the import made, if it only counts and adds up slices by
// what a stack or a track says of them. Its time then follows the number of stacks, not of slices.
//
//     SELECT name, count(*) FROM slices GROUP BY name
//     SELECT name, sum(_count) FROM (SELECT name, _count FROM _slice_sums) AS slices GROUP BY name
//
// Past 2^53, `avg` and `total` lose less to rounding than in a scan.
#ifndef TRACED_SQL_FROM_TOTALS_H
#define TRACED_SQL_FROM_TOTALS_H

#include "sql/session.h"

// `sql` is one statement that the sandbox `db` has accepted, before it ran any other. Returns a
// statement with the same rows but perhaps other column names, which the caller finalizes. NULL if
// there is no quicker one, and on a failure, which the session's fault then has.
sqlite3_stmt *prepare_from_totals(sqlite3 *db, SqlSession *session, const char *sql);

#endif
