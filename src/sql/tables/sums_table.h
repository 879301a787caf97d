// The table _slice_sums, for from_totals.h. Its rows are sums of slices that agree in those of
// `name, category, track_id, stack_id, depth` that a query reads. The sums are `_count, _dur,
// _self_dur`. Several rows may agree too. SQLite owns all of its memory.
#ifndef TRACED_SQL_TABLES_SUMS_TABLE_H
#define TRACED_SQL_TABLES_SUMS_TABLE_H

#include "sql/session.h"

int sums_table_register(sqlite3 *db, SqlSession *session);

#endif
