// Turns the arguments of xFilter into the events that one scan of a plan returns. The result
// borrows the plan's conditions.
#ifndef TRACED_SQL_TABLES_PLAN_ARGUMENTS_H
#define TRACED_SQL_TABLES_PLAN_ARGUMENTS_H

#include "sql/tables/event_plan.h"

typedef struct {
  EventKind kind;
  EventFilter range;
  RowFilter filter;
} WantedEvents;

typedef enum {
  FOR_SCAN,
  FOR_INDEX,  // only the literal conditions, which hold in every scan
  FOR_PROBE,  // only the others, without the index's keys, and in the row filter
} ArgumentPurpose;

bool read_plan_arguments(const ScanPlan *plan, sqlite3_value **argv, ArgumentPurpose purpose,
                         WantedEvents *wanted, SqlSession *session);

#endif
