#include "sql/tables/plan_arguments.h"

// Children follow their parent on its track, and start no later than it ends.
static void narrow_to_descendants(EventFilter *range, int64_t parent, SqlSession *session) {
  Error *error = &session->error;
  EventScan scan = {0};
  if (event_scan_find(&scan, session->trace, EVENTS_SLICES, parent, error) && scan.block) {
    int64_t end =
        saturating_add(event_column(&scan, SLICE_TS, error), event_column(&scan, SLICE_DUR, error));
    range->id.low = max_int64(range->id.low, parent + 1);
    range->owner = (Bounds){scan.block->info->owner, scan.block->info->owner};
    range->key.high = min_int64(range->key.high, end);
  } else {
    range->id = (Bounds){1, 0};
  }
  event_scan_stop(&scan);
}

static void seek(WantedEvents *wanted, const Condition *condition, sqlite3_value *value,
                 SqlSession *session) {
  EventFilter *range = &wanted->range;
  Pushdown pushdown = condition->field->pushdown;
  if (wanted->kind == EVENTS_FLOWS_BY_END) return;  // its ids and keys are others
  if (pushdown == PUSHDOWN_PARENT) {
    narrow_to_descendants(range, sql_id(value), session);
    return;
  }
  if (pushdown == PUSHDOWN_FLOW_END) {
    wanted->kind = EVENTS_FLOWS_BY_END;
    *range = ALL_EVENTS;
  }
  Bounds *bounds = pushdown == PUSHDOWN_ID      ? &range->id
                   : pushdown == PUSHDOWN_OWNER ? &range->owner
                                                : &range->key;
  sql_narrow(bounds, condition->op, value);
}

bool read_plan_arguments(const ScanPlan *plan, sqlite3_value **argv, ArgumentPurpose purpose,
                         WantedEvents *wanted, SqlSession *session) {
  wanted->kind = plan->kind;
  wanted->range = ALL_EVENTS;
  wanted->filter.count = 0;
  for (size_t i = 0; i < plan_condition_count(plan); i++) {
    Condition *condition = plan_condition(plan, i);
    if (purpose == (condition->is_literal ? FOR_PROBE : FOR_INDEX)) continue;
    if (purpose == FOR_PROBE && condition->is_key) continue;
    if (purpose != FOR_PROBE && condition_is_seek(condition)) {
      seek(wanted, condition, argv[i], session);
      if (condition->field->pushdown != PUSHDOWN_PARENT) continue;
    }
    row_filter_add(&wanted->filter, condition, argv[i], &session->error);
  }
  return !error_occurred(&session->error);
}
