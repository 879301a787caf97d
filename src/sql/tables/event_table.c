#include "sql/tables/event_table.h"

#include "sql/tables/event_copy.h"
#include "sql/tables/event_index.h"
#include "sql/tables/plan_arguments.h"
#include "sql/tables/sorted_events.h"

typedef struct {
  EventTable base;
  Buffer plans;        // ScanPlan *, by idxNum
  unsigned statement;  // of the session, that the plans are for
} PlannedTable;

typedef enum { FROM_NOWHERE, FROM_SCAN, FROM_SORTER, FROM_INDEX } RowSource;

typedef struct {
  EventCursor base;
  ScanPlan *plan;
  RowSource source;
  WantedEvents wanted;
  SortedEvents sorted;
  IndexProbe probe;
  EventCopy copy;
} PlannedCursor;

// Adds what the current scan has cost to its plan.
static void finish_scan(PlannedCursor *cursor) {
  EventScan *scan = &cursor->base.scan;
  ScanPlan *plan = cursor->plan;
  if (cursor->source == FROM_SCAN) {
    plan->scans++;
    plan->cost += scan->cost - (scan->block ? min_size(scan->end_row - scan->row, scan->cost) : 0);
  } else {
    event_copy_hide(scan);
    if (cursor->source == FROM_SORTER) sorted_events_stop(&cursor->sorted);
    if (cursor->source == FROM_INDEX) plan->probes++;
  }
  cursor->source = FROM_NOWHERE;
}

static void clear_cursor(sqlite3_vtab_cursor *base) {
  PlannedCursor *cursor = (PlannedCursor *)base;
  finish_scan(cursor);
  index_probe_free(&cursor->probe);
  event_cursor_clear(base);
}

static void clear_table(sqlite3_vtab *base) { scan_plans_free(&((PlannedTable *)base)->plans); }

static int connect_table(sqlite3 *db, void *session, int argc, const char *const *argv,
                         sqlite3_vtab **table, char **message) {
  static const EventTableShape SHAPE = {
      .shape = {sizeof(PlannedTable), sizeof(PlannedCursor), clear_table, clear_cursor}};
  (void)message;
  const EventSchema *schema = EVENT_SCHEMAS;
  while (strcmp(schema->module, argv[0]) != 0) schema++;
  return event_table_connect(db, session, schema, &SHAPE, argc, argv, table);
}

static int plan_scan(sqlite3_vtab *base, sqlite3_index_info *info) {
  PlannedTable *table = (PlannedTable *)base;
  unsigned statement = table->base.base.session->statement;
  if (table->statement != statement) scan_plans_free(&table->plans);
  table->statement = statement;
  return plan_event_scan(&table->base, info, &table->plans);
}

static bool show_record(PlannedCursor *cursor, const int64_t *record) {
  EventScan *scan = &cursor->base.scan;
  scan->block = NULL;
  if (record) event_copy_show(&cursor->copy, record, cursor->plan->columns, scan);
  return record != NULL;
}

static void next_from_index(PlannedCursor *cursor, SqlSession *session) {
  while (show_record(cursor, index_probe_next(&cursor->probe))) {
    if (++cursor->plan->probed_rows % BLOCK_ROWS == 0 &&
        !progress_update(&session->progress, 0, &session->error)) {
      return;
    }
    const EventScan *copy = &cursor->base.scan;
    if (is_within(cursor->wanted.range.id, event_id(copy)) &&
        row_filter_next(&cursor->wanted.filter, copy, 0, session) < copy->end_row) {
      return;
    }
  }
}

static void switch_to_copies(PlannedCursor *cursor, RowSource source, SqlSession *session) {
  EventScan *scan = &cursor->base.scan;
  event_scan_stop(scan);
  scan->trace = session->trace;
  scan->kind = cursor->plan->kind;
  cursor->source = source;
}

static void start_from_index(PlannedCursor *cursor, sqlite3_value **argv, SqlSession *session) {
  switch_to_copies(cursor, FROM_INDEX, session);
  WantedEvents *wanted = &cursor->wanted;
  if (!read_plan_arguments(cursor->plan, argv, FOR_PROBE, wanted, session)) return;
  // SQLite checks the other keys again, but not the id.
  if (cursor->plan->finds_id) sql_narrow(&wanted->range.id, SQLITE_INDEX_CONSTRAINT_EQ, argv[0]);
  next_from_index(cursor, session);
}

static void start_from_sorter(PlannedCursor *cursor, sqlite3_value **argv, SqlSession *session) {
  ScanPlan *plan = cursor->plan;
  WantedEvents *wanted = &cursor->wanted;
  if (!read_plan_arguments(plan, argv, FOR_SCAN, wanted, session)) return;
  switch_to_copies(cursor, FROM_SORTER, session);
  SortRequest request = {plan->kind,   wanted->range, &wanted->filter,
                         &plan->order, plan->columns, plan->first_rows};
  if (sorted_events_start(&cursor->sorted, &request, session)) {
    show_record(cursor, sorted_events_next(&cursor->sorted));
  }
}

static void start_from_scan(PlannedCursor *cursor, sqlite3_value **argv, SqlSession *session) {
  const ScanPlan *plan = cursor->plan;
  EventScan *scan = &cursor->base.scan;
  WantedEvents *wanted = &cursor->wanted;
  Error *error = &session->error;
  wanted->filter.count = 0;
  bool is_only_id = plan->finds_id && plan_condition_count(plan) == 1;
  bool ok =
      (is_only_id || read_plan_arguments(plan, argv, FOR_SCAN, wanted, session)) &&
      (plan->finds_id ? event_scan_find(scan, session->trace, plan->kind, sql_id(argv[0]), error)
                      : event_scan_start(scan, session->trace, wanted->kind, wanted->range, error));
  cursor->source = FROM_SCAN;
  if (ok && wanted->filter.count) row_filter_skip(&wanted->filter, scan, session);
}

// Keeps the session's note of the busiest loop up to date, in case the query runs out of time.
static void note_repetition(const PlannedTable *table, const ScanPlan *plan, SqlSession *session) {
  enum { MIN_PASSES = 8, MIN_AVERAGE_ROWS = 100 };
  uint64_t rows = plan->cost + plan->probed_rows;
  uint64_t starts = plan->scans + plan->probes;
  if (rows <= session->loop.rows || rows < starts * MIN_AVERAGE_ROWS ||
      rows < MIN_PASSES * (uint64_t)session->trace->indexes[plan->kind].event_count) {
    return;
  }
  session->loop = (InnerLoop){.starts = starts, .rows = rows, .matches = plan->probed_rows};
  memcpy(session->loop.table, table->base.name, sizeof session->loop.table);
}

static int start(sqlite3_vtab_cursor *base, int number, const char *text, int argc,
                 sqlite3_value **argv) {
  (void)text, (void)argc;
  const PlannedTable *table = (PlannedTable *)base->pVtab;
  SqlSession *session = session_of(base);
  PlannedCursor *cursor = (PlannedCursor *)base;
  finish_scan(cursor);
  ScanPlan *plan = cursor->plan = BUFFER_ITEMS(ScanPlan *, &table->plans)[number];
  note_repetition(table, plan, session);
  if (plan->order.count) {
    start_from_sorter(cursor, argv, session);
  } else if (plan->may_index && index_probe_start(&cursor->probe, plan, argv, session)) {
    start_from_index(cursor, argv, session);
  } else if (!error_occurred(&session->error)) {
    start_from_scan(cursor, argv, session);
  }
  return sql_status(session);
}

// Not inlined, so that the fast paths in advance need not save registers.
__attribute__((noinline)) static int advance_slow_path(PlannedCursor *cursor) {
  SqlSession *session = session_of(&cursor->base.base);
  EventScan *scan = &cursor->base.scan;
  if (cursor->source == FROM_SORTER) {
    show_record(cursor, sorted_events_next(&cursor->sorted));
  } else if (cursor->source == FROM_INDEX) {
    next_from_index(cursor, session);
  } else if (cursor->plan->finds_id) {
    scan->row++;  // ends the scan but keeps its block, where the next id probably is too
  } else if (event_scan_next(scan, &session->error)) {
    row_filter_skip(&cursor->wanted.filter, scan, session);
  }
  return sql_status(session);
}

static int advance(sqlite3_vtab_cursor *base) {
  PlannedCursor *cursor = (PlannedCursor *)base;
  EventScan *scan = &cursor->base.scan;
  if (cursor->wanted.filter.count || scan->row + 1 >= scan->end_row) {
    return advance_slow_path(cursor);
  }
  scan->row++;
  return SQLITE_OK;
}

static int at_end(sqlite3_vtab_cursor *base) {
  const EventScan *scan = &((EventCursor *)base)->scan;
  return !scan->block || scan->row == scan->end_row;
}

int event_tables_register(sqlite3 *db, SqlSession *session) {
  static const sqlite3_module MODULE = TABLE_MODULE(
      connect_table, plan_scan, start, advance, at_end, event_cursor_column, event_cursor_row_id);
  int result = SQLITE_OK;
  for (const EventSchema *schema = EVENT_SCHEMAS; schema->module && result == SQLITE_OK; schema++) {
    result = sqlite3_create_module(db, schema->module, &MODULE, session);
  }
  return result;
}
