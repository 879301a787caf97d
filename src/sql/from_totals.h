// A fast path for aggregate queries. If a query only counts and sums slices, and groups or filters
// them only by properties of their stack or track, it is rewritten to read the totals stored at
// import. Its time then depends on the number of stacks, not of slices. For example,
//
//     SELECT name, count(*) FROM slices GROUP BY name
//
// becomes, in essence,
//
//     SELECT name, sum(_count) FROM (SELECT name, _count FROM _slice_sums) AS slices GROUP BY name
//
// The result is that of a scan, except that above 2^53 `avg` and `total` have less rounding error.
#ifndef TRACED_SQL_FROM_TOTALS_H
#define TRACED_SQL_FROM_TOTALS_H

#include "sql/session.h"

// `sql` is a single statement that the sandbox `db` has accepted, and no other statement has run
// there. Returns a statement that gives the same rows, though perhaps under other column names; the
// caller finalizes it. Returns NULL if the fast path does not apply, and on failure, which sets the
// session's error.
sqlite3_stmt *prepare_from_totals(sqlite3 *db, SqlSession *session, const char *sql);

#endif
