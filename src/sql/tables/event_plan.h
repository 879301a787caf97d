// The query planner of the event tables: chooses which conditions and which order a scan handles
// itself. A plan also keeps what outlasts one scan, since SQLite may open a new cursor for each.
// The table owns its plans, and calls scan_plans_free.
#ifndef TRACED_SQL_TABLES_EVENT_PLAN_H
#define TRACED_SQL_TABLES_EVENT_PLAN_H

#include "sql/tables/event_cursor.h"
#include "sql/tables/event_order.h"
#include "sql/tables/row_filter.h"
#include "store/db/transient_index.h"

typedef struct {
  EventKind kind;
  Buffer conditions;       // Condition, one for each argument of xFilter
  bool finds_id;           // the first condition is id = value, and any others are literal
  bool may_index;          // a transient index could do better than repeated scans
  bool has_varying_range;  // of ids or times, from another table
  uint32_t columns;        // of layout.h, that the query reads
  EventOrder order;
  size_t first_rows;  // as in a SortRequest

  // What the plan's scans have done so far.
  uint64_t scans;
  uint64_t cost;  // as in an EventScan
  uint64_t probes;
  uint64_t probed_rows;
  TransientIndex index;
} ScanPlan;

static inline size_t plan_condition_count(const ScanPlan *plan) {
  return BUFFER_COUNT(Condition, &plan->conditions);
}

static inline Condition *plan_condition(const ScanPlan *plan, size_t index) {
  return BUFFER_ITEMS(Condition, &plan->conditions) + index;
}

// Does the work of xBestIndex. Appends a ScanPlan * to `plans`, and makes its index the idxNum.
int plan_event_scan(const EventTable *table, sqlite3_index_info *info, Buffer *plans);

void scan_plans_free(Buffer *plans);

#endif
