// The internal table _slice_sums, which from_totals.h rewrites queries to use. It groups the stored
// totals by whichever of `name, category, track_id, stack_id, depth` the query reads, and gives the
// sums `_count, _dur, _self_dur`. Grouping is done in batches, so one group may span several rows.
// SQLite owns the table and its cursors.
#ifndef TRACED_SQL_TABLES_SUMS_TABLE_H
#define TRACED_SQL_TABLES_SUMS_TABLE_H

#include "sql/session.h"

int sums_table_register(sqlite3 *db, SqlSession *session);

#endif
