// The query planner of the event tables: chooses which constraints and which order a scan handles
// itself. SQLite owns the plan.
#ifndef TRACED_SQL_TABLES_EVENT_PLAN_H
#define TRACED_SQL_TABLES_EVENT_PLAN_H

#include "sql/tables/event_cursor.h"
#include "sql/tables/slice_order.h"

// A plan's idxNum. Its idxStr has two bytes for each argument of xFilter: the Pushdown and the
// constraint's operator, each added to '0'.
typedef union {
  int number;
  struct {
    unsigned order : 2;                // a SliceOrder; for ORDER_BY_ID the other fields are 0
    unsigned columns : BLOCK_COLUMNS;  // a bit for each column of layout.h that is read
    unsigned expected : 13;            // the expected number of rows, when ordering by dur
  };
} ScanPlan;

// The xBestIndex of an EventTable.
int plan_event_scan(sqlite3_vtab *base, sqlite3_index_info *info);

#endif
