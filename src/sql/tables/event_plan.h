// Chooses how to scan a table of events for one query. SQLite owns the plan's text.
#ifndef TRACED_SQL_TABLES_EVENT_PLAN_H
#define TRACED_SQL_TABLES_EVENT_PLAN_H

#include "sql/tables/event_cursor.h"
#include "sql/tables/slice_order.h"

// A plan's number. Its text has two bytes for each argument: what that narrows, and its operator,
// both added to '0'.
typedef union {
  int number;
  struct {
    unsigned order : 2;                // a SliceOrder. The rest is 0 for ORDER_BY_ID
    unsigned columns : BLOCK_COLUMNS;  // those of layout.h that are read, as bits
    unsigned expected : 13;            // rows, in an order by length
  };
} ScanPlan;

// The xBestIndex of an EventTable.
int plan_event_scan(sqlite3_vtab *base, sqlite3_index_info *info);

#endif
