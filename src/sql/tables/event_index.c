#include "sql/tables/event_index.h"

#include <stdlib.h>

#include "sql/tables/event_copy.h"
#include "sql/tables/plan_arguments.h"

// In the unit of EventScan.cost.
enum { PROBE_COST = 64, INDEXED_ROW_COST = 5, MATCH_COST = 8 };

// Building starts once the scans have cost about as much as it will. So a query is never much
// slower than with the better of the two choices.
static bool is_due(const ScanPlan *plan, const Trace *trace) {
  uint64_t rows = (uint64_t)trace->indexes[plan->kind].event_count;
  return plan->cost > plan->scans * PROBE_COST + rows * INDEXED_ROW_COST;
}

// `texts` has a buffer for each key.
static bool add_event(ScanPlan *plan, const EventScan *event, Buffer *texts, Error *error) {
  Value keys[MAX_INDEX_KEYS];
  size_t count = 0;
  for (size_t i = 0; count < plan->index.key_count; i++) {
    const Condition *condition = plan_condition(plan, i);
    if (!condition->is_key) continue;
    keys[count] = condition->field->read(event, condition->field->column, &texts[count], error);
    count++;
  }
  int64_t record[1 + BLOCK_COLUMNS];
  return event_record_fill(record, event, plan->columns, error) &&
         transient_index_add(&plan->index, keys, record, error);
}

static bool build(ScanPlan *plan, sqlite3_value **argv, SqlSession *session) {
  Error *error = &session->error;
  WantedEvents wanted;
  EventScan scan = {0};
  Buffer texts[MAX_INDEX_KEYS] = {0};
  bool ok = read_plan_arguments(plan, argv, FOR_INDEX, &wanted, session) &&
            event_scan_start(&scan, session->trace, plan->kind, wanted.range, error);
  while (ok && row_filter_skip(&wanted.filter, &scan, session) && scan.block) {
    ok = add_event(plan, &scan, texts, error) &&
         (scan.row + 1 < scan.end_row || progress_update(&session->progress, 0, error)) &&
         event_scan_next(&scan, error);
  }
  event_scan_stop(&scan);
  for (size_t i = 0; i < MAX_INDEX_KEYS; i++) buffer_free(&texts[i]);
  return !error_occurred(error) && transient_index_finish(&plan->index, error);
}

static int compare_descending(const void *left, const void *right) {
  const int64_t *a = *(const int64_t *const *)left;
  const int64_t *b = *(const int64_t *const *)right;
  return (a < b) - (a > b);
}

// Returns false if the list has more than `room` items and matches.
static bool gather(IndexProbe *probe, const TransientIndex *index, sqlite3_value *list,
                   uint64_t room, Error *error) {
  sqlite3_value *item;
  int status = sqlite3_vtab_in_first(list, &item);
  for (; status == SQLITE_OK; status = sqlite3_vtab_in_next(list, &item)) {
    IndexMatches matches;
    if (!transient_index_find(index, &item, &matches)) return false;
    uint64_t needed = (uint64_t)(matches.end - matches.at) + 1;
    if (needed > room) return false;
    room -= needed;
    for (const int64_t *record; (record = index_matches_next(&matches));) {
      if (!buffer_append(&probe->gathered, &record, sizeof record)) return FAIL_MEMORY(error);
    }
  }
  size_t count = BUFFER_COUNT(int64_t *, &probe->gathered);
  if (count) qsort(probe->gathered.data, count, sizeof(int64_t *), compare_descending);
  return status == SQLITE_DONE;
}

bool index_probe_start(IndexProbe *probe, ScanPlan *plan, sqlite3_value **argv,
                       SqlSession *session) {
  if (!plan->index.is_finished && !(is_due(plan, session->trace) && build(plan, argv, session))) {
    return false;
  }
  probe->matches = (IndexMatches){0};
  probe->gathered.size = 0;
  uint64_t affordable = plan->cost / plan->scans / MATCH_COST;
  sqlite3_value *keys[MAX_INDEX_KEYS];
  for (size_t i = 0, count = 0; count < plan->index.key_count; i++) {
    const Condition *condition = plan_condition(plan, i);
    if (!condition->is_key) continue;
    if (condition->is_list) {
      return gather(probe, &plan->index, argv[i], affordable, &session->error);
    }
    keys[count++] = argv[i];
  }
  // A narrow range of ids or times may hold fewer rows than the keys match.
  return transient_index_find(&plan->index, keys, &probe->matches) &&
         (!plan->has_varying_range ||
          (uint64_t)(probe->matches.end - probe->matches.at) <= affordable);
}

const int64_t *index_probe_next(IndexProbe *probe) {
  Buffer *gathered = &probe->gathered;
  if (!gathered->size) return index_matches_next(&probe->matches);
  // Items such as 7 and '7' find the same records.
  const int64_t *record = *BUFFER_LAST(const int64_t *, gathered);
  while (gathered->size && *BUFFER_LAST(const int64_t *, gathered) == record) {
    gathered->size -= sizeof record;
  }
  return record;
}

void index_probe_free(IndexProbe *probe) { buffer_free(&probe->gathered); }
