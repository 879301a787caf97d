#include "sql/event_table.h"

#include "base/numbers.h"
#include "sql/event_cursor.h"

enum { MOST_CONSTRAINTS = 16 };

static int connect_table(sqlite3 *db, void *session, int argc, const char *const *argv,
                         sqlite3_vtab **table, char **message) {
  static const EventTableShape SHAPE = {
      .shape = {sizeof(EventTable), sizeof(EventCursor), .clear_cursor = event_cursor_clear}};
  (void)message;
  const EventSchema *schema = EVENT_SCHEMAS;
  while (strcmp(schema->module, argv[0]) != 0) schema++;
  return event_table_connect(db, session, schema, &SHAPE, argc, argv, table);
}

// Column -1 is the rowid.
static Narrowing narrowing_of(const EventTable *table, int column) {
  return column < 0 ? NARROWS_ID : table->columns[column]->narrows;
}

static bool is_supported(Narrowing narrows, int op) {
  bool is_range = op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE ||
                  op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
  return (narrows && op == SQLITE_INDEX_CONSTRAINT_EQ) ||
         (is_range && (narrows == NARROWS_ID || narrows == NARROWS_KEY));
}

typedef struct {
  bool equal[NARROWING_COUNT];
  int ranges;
} Constraints;

static void estimate(const BlockIndex *index, const Constraints *used, sqlite3_index_info *info) {
  enum { FEW_ROWS = 4, SEEK_COST = 10 };
  double owners = (double)max_size(block_index_owner_count(index), 1);
  double rows = (double)index->event_count / (used->equal[NARROWS_OWNER] ? owners : 1);
  for (int i = 0; i < used->ranges; i++) rows /= 8;
  double seeks = 1;
  if (used->equal[NARROWS_ID]) {
    rows = 1;
  } else if (used->equal[NARROWS_PARENT] || used->equal[NARROWS_FLOW_END]) {
    rows = fmin(rows, FEW_ROWS);
  } else {
    if (used->equal[NARROWS_KEY]) rows = fmin(rows, FEW_ROWS);
    if (!used->equal[NARROWS_OWNER]) seeks = owners;
  }
  info->estimatedRows = (sqlite3_int64)rows + 1;
  info->estimatedCost = rows + seeks * SEEK_COST;
}

// Rows come by id, which within one owner is also by time.
static bool is_scan_order(const EventTable *table, const Constraints *used,
                          const sqlite3_index_info *info) {
  if (info->nOrderBy != 1 || info->aOrderBy[0].desc || used->equal[NARROWS_FLOW_END]) return false;
  int column = info->aOrderBy[0].iColumn;
  const EventField *field = column < 0 ? table->schema->fields : table->columns[column];
  return field->read == table->schema->fields->read ||
         (field->narrows == NARROWS_KEY && used->equal[NARROWS_OWNER]);
}

// The plan is a string with two bytes for each constraint: what it narrows, and its operator.
static int plan(sqlite3_vtab *base, sqlite3_index_info *info) {
  const EventTable *table = (EventTable *)base;
  char steps[2 * MOST_CONSTRAINTS + 1] = "";
  size_t count = 0;
  Constraints used = {0};
  for (int i = 0; i < info->nConstraint && count < MOST_CONSTRAINTS; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (!constraint->usable || !is_supported(NARROWS_ID, constraint->op)) continue;
    Narrowing narrows = narrowing_of(table, constraint->iColumn);
    if (!is_supported(narrows, constraint->op)) continue;
    steps[2 * count] = (char)('0' + narrows);
    steps[2 * count + 1] = (char)('0' + constraint->op);
    info->aConstraintUsage[i].argvIndex = (int)++count;
    used.equal[narrows] |= constraint->op == SQLITE_INDEX_CONSTRAINT_EQ;
    used.ranges += constraint->op != SQLITE_INDEX_CONSTRAINT_EQ;
  }
  estimate(&table->base.session->trace->indexes[table->schema->kind], &used, info);
  info->orderByConsumed = is_scan_order(table, &used, info);
  info->idxStr = sqlite3_mprintf("%s", steps);
  info->needToFreeIdxStr = true;
  return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

// Children follow their parent on its track, and start no later than it ends.
static void narrow_to_descendants(EventScan *scan, SqlSession *session, int64_t parent,
                                  EventFilter *filter) {
  Error *error = &session->fault;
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

static int start(sqlite3_vtab_cursor *base, int number, const char *steps, int argc,
                 sqlite3_value **argv) {
  (void)number;
  const EventTable *table = (EventTable *)base->pVtab;
  SqlSession *session = table->base.session;
  EventScan *scan = &((EventCursor *)base)->scan;
  Bounds bounds[NARROWING_COUNT];
  for (size_t i = 0; i < NARROWING_COUNT; i++) bounds[i] = UNBOUNDED;
  for (size_t i = 0; i < (size_t)argc; i++) {
    sql_narrow(&bounds[steps[2 * i] - '0'], steps[2 * i + 1] - '0', argv[i]);
  }

  EventKind kind = table->schema->kind;
  EventFilter filter = {bounds[NARROWS_ID], bounds[NARROWS_OWNER], bounds[NARROWS_KEY]};
  if (is_one_or_none(bounds[NARROWS_PARENT]) && !is_one_or_none(filter.id)) {
    narrow_to_descendants(scan, session, bounds[NARROWS_PARENT].high, &filter);
  } else if (is_one_or_none(bounds[NARROWS_FLOW_END])) {
    kind = EVENTS_FLOWS_BY_END;
    filter = (EventFilter){UNBOUNDED, UNBOUNDED, bounds[NARROWS_FLOW_END]};
  }
  event_scan_start(scan, session->trace, kind, filter, &session->fault);
  return sql_status(session);
}

static int advance(sqlite3_vtab_cursor *base) {
  SqlSession *session = session_of(base);
  return event_scan_next(&((EventCursor *)base)->scan, &session->fault) ? SQLITE_OK : SQLITE_ERROR;
}

int event_tables_register(sqlite3 *db, SqlSession *session) {
  static const sqlite3_module MODULE =
      TABLE_MODULE(connect_table, plan, start, advance, event_cursor_at_end, event_cursor_column,
                   event_cursor_row_id);
  int result = SQLITE_OK;
  for (const EventSchema *schema = EVENT_SCHEMAS; schema->module && result == SQLITE_OK; schema++) {
    result = sqlite3_create_module(db, schema->module, &MODULE, session);
  }
  return result;
}
