#include "sql/tables/event_table.h"

#include "base/numbers.h"
#include "sql/tables/event_cursor.h"
#include "sql/tables/event_plan.h"
#include "sql/tables/sorted_slices.h"

typedef struct {
  EventCursor base;
  SortedSlices sorted;
  SlicePrefilter prefilter;
  Buffer name;
} Cursor;

static void clear_cursor(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  sorted_slices_stop(&cursor->sorted, &cursor->base.scan);
  buffer_free(&cursor->name);
  event_cursor_clear(base);
}

static int connect_table(sqlite3 *db, void *session, int argc, const char *const *argv,
                         sqlite3_vtab **table, char **message) {
  static const EventTableShape SHAPE = {
      .shape = {sizeof(EventTable), sizeof(Cursor), .clear_cursor = clear_cursor}};
  (void)message;
  const EventSchema *schema = EVENT_SCHEMAS;
  while (strcmp(schema->module, argv[0]) != 0) schema++;
  return event_table_connect(db, session, schema, &SHAPE, argc, argv, table);
}

// Children follow their parent on its track, and start no later than it ends.
static void narrow_to_descendants(EventScan *scan, SqlSession *session, int64_t parent,
                                  EventFilter *filter) {
  Error *error = &session->error;
  if (!event_scan_find(scan, session->trace, EVENTS_SLICES, parent, error) || !scan->block) {
    filter->id = (Bounds){1, 0};
    return;
  }
  int64_t end =
      saturating_add(event_column(scan, SLICE_TS, error), event_column(scan, SLICE_DUR, error));
  filter->id.low = max_int64(filter->id.low, parent + 1);
  filter->owner = (Bounds){scan->block->info->owner, scan->block->info->owner};
  filter->key.high = min_int64(filter->key.high, end);
}

static bool is_one_or_none(Bounds bounds) { return bounds.low >= bounds.high; }

// Only a text value is looked up as a name. Comparisons with other types are left to SQLite.
static void narrow_to_name(Cursor *cursor, sqlite3_value *name) {
  cursor->name.size = 0;
  if (sqlite3_value_type(name) == SQLITE_TEXT && buffer_add(&cursor->name, sql_text(name))) {
    cursor->prefilter.name = buffer_text(&cursor->name);
  }
}

// Advances the scan to the first row, from the current one on, that passes the prefilter.
static bool skip_rejected_rows(Cursor *cursor, SqlSession *session) {
  EventScan *scan = &cursor->base.scan;
  Error *error = &session->error;
  while (scan->block &&
         (scan->row = prefilter_next(cursor->prefilter, scan, scan->row, error)) == scan->end_row) {
    if (error_occurred(error) || !event_scan_next_block(scan, error) ||
        !progress_update(&session->progress, 0, error)) {
      return false;
    }
  }
  return true;
}

static int start(sqlite3_vtab_cursor *base, int number, const char *steps, int argc,
                 sqlite3_value **argv) {
  const EventTable *table = (EventTable *)base->pVtab;
  SqlSession *session = table->base.session;
  Cursor *cursor = (Cursor *)base;
  EventScan *scan = &cursor->base.scan;
  sorted_slices_stop(&cursor->sorted, scan);
  cursor->prefilter = (SlicePrefilter){0};
  Bounds bounds[PUSHDOWN_COUNT];
  for (size_t i = 0; i < PUSHDOWN_COUNT; i++) bounds[i] = UNBOUNDED;
  for (size_t i = 0; i < (size_t)argc; i++) {
    Pushdown pushdown = (Pushdown)(steps[2 * i] - '0');
    if (pushdown == PUSHDOWN_NAME) {
      narrow_to_name(cursor, argv[i]);
    } else {
      sql_narrow(&bounds[pushdown], steps[2 * i + 1] - '0', argv[i]);
    }
  }

  // Only the lower bound on dur is used: in Perfetto's table, even a long unfinished slice has dur
  // -1.
  cursor->prefilter.min_dur = max_int64(bounds[PUSHDOWN_DUR].low, 0);
  EventKind kind = table->schema->kind;
  EventFilter filter = {bounds[PUSHDOWN_ID], bounds[PUSHDOWN_OWNER], bounds[PUSHDOWN_KEY]};
  if (is_one_or_none(bounds[PUSHDOWN_PARENT]) && !is_one_or_none(filter.id)) {
    narrow_to_descendants(scan, session, bounds[PUSHDOWN_PARENT].high, &filter);
  } else if (is_one_or_none(bounds[PUSHDOWN_FLOW_END])) {
    kind = EVENTS_FLOWS_BY_END;
    filter = (EventFilter){UNBOUNDED, UNBOUNDED, bounds[PUSHDOWN_FLOW_END]};
  }
  ScanPlan sorting = {number};
  if (sorting.order) {
    SliceRequest request = {sorting.order, filter, cursor->prefilter};
    sorted_slices_start(&cursor->sorted, scan, &request, sorting.columns, sorting.expected,
                        session);
  } else if (event_scan_start(scan, session->trace, kind, filter, &session->error)) {
    skip_rejected_rows(cursor, session);
  }
  return sql_status(session);
}

// Not inlined, so that the fast path in advance need not save registers.
__attribute__((noinline)) static int advance_slow_path(sqlite3_vtab_cursor *base) {
  SqlSession *session = session_of(base);
  Cursor *cursor = (Cursor *)base;
  EventScan *scan = &cursor->base.scan;
  bool ok = cursor->sorted.sorter
                ? sorted_slices_next(&cursor->sorted, scan)
                : event_scan_next(scan, &session->error) && skip_rejected_rows(cursor, session);
  return ok ? SQLITE_OK : SQLITE_ERROR;
}

static int advance(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  EventScan *scan = &cursor->base.scan;
  if (cursor->sorted.sorter || !prefilter_passes_all(cursor->prefilter) ||
      scan->row + 1 >= scan->end_row) {
    return advance_slow_path(base);
  }
  scan->row++;
  return SQLITE_OK;
}

int event_tables_register(sqlite3 *db, SqlSession *session) {
  static const sqlite3_module MODULE =
      TABLE_MODULE(connect_table, plan_event_scan, start, advance, event_cursor_at_end,
                   event_cursor_column, event_cursor_row_id);
  int result = SQLITE_OK;
  for (const EventSchema *schema = EVENT_SCHEMAS; schema->module && result == SQLITE_OK; schema++) {
    result = sqlite3_create_module(db, schema->module, &MODULE, session);
  }
  return result;
}
