#include "sql/tables/relatives_table.h"

#include "sql/tables/event_cursor.h"
#include "store/tracefile/column_codec.h"

typedef struct {
  EventCursor event;
  int64_t start_id;     // the argument
  int64_t start_depth;  // of that slice
  Buffer ancestors;     // int64_t: the ids still to visit, the outermost last
} Cursor;

static void clear_cursor(sqlite3_vtab_cursor *base) {
  event_cursor_clear(base);
  buffer_free(&((Cursor *)base)->ancestors);
}

static int connect_table(sqlite3 *db, void *session, int argc, const char *const *argv,
                         sqlite3_vtab **table, char **message) {
  static const EventTableShape SHAPE = {
      {sizeof(EventTable), sizeof(Cursor), .clear_cursor = clear_cursor}, "start_id INTEGER"};
  (void)message;
  const EventSchema *schema = EVENT_SCHEMAS;
  while (schema->kind != EVENTS_SLICES) schema++;
  return event_table_connect(db, session, schema, &SHAPE, argc, argv, table);
}

// A missing argument is reported only when the scan starts, because SQLite also asks for plans for
// parts of a WHERE clause.
static int plan(sqlite3_vtab *table, sqlite3_index_info *info) {
  enum { USUAL_RELATIVES = 10 };
  ArgumentUse use = table_take_argument(info, ((EventTable *)table)->column_count, 1);
  if (use == ARGUMENT_TAKEN) info->estimatedCost = info->estimatedRows = USUAL_RELATIVES;
  return use == ARGUMENT_NOT_YET_KNOWN ? SQLITE_CONSTRAINT : SQLITE_OK;
}

// Moves to the slice whose id is the argument. Returns false if there is none, and on failure.
static bool find_start(Cursor *cursor, int argc, sqlite3_value **argv) {
  SqlSession *session = session_of(&cursor->event.base);
  EventScan *scan = &cursor->event.scan;
  if (!argc) {
    return FAIL(&session->error, ERROR_SQL,
                "ancestor_slice and descendant_slice need a slice's id");
  }
  cursor->start_id = sql_id(argv[0]);
  return event_scan_find(scan, session->trace, EVENTS_SLICES, cursor->start_id, &session->error) &&
         scan->block;
}

// Returns false at a root, and on failure.
static bool move_to_parent(EventScan *slice, Error *error) {
  int64_t parent = event_column(slice, SLICE_PARENT, error);
  if (!parent) return false;
  if (parent < 0 || parent >= event_id(slice)) {
    return FAIL_DAMAGED(error, "a slice's parent does not come before it");
  }
  return event_scan_find(slice, slice->trace, EVENTS_SLICES, parent, error) && slice->block;
}

static int next_ancestor(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  SqlSession *session = session_of(base);
  const int64_t *id = BUFFER_LAST(int64_t, &cursor->ancestors);
  event_scan_stop(&cursor->event.scan);
  if (id && buffer_check(&cursor->ancestors, &session->error)) {
    event_scan_find(&cursor->event.scan, session->trace, EVENTS_SLICES, *id, &session->error);
    cursor->ancestors.size -= sizeof *id;
  }
  return sql_status(session);
}

static int start_ancestors(sqlite3_vtab_cursor *base, int number, const char *text, int argc,
                           sqlite3_value **argv) {
  (void)number, (void)text;
  Cursor *cursor = (Cursor *)base;
  Error *error = &session_of(base)->error;
  cursor->ancestors.size = 0;
  bool found = find_start(cursor, argc, argv);
  while (found && move_to_parent(&cursor->event.scan, error)) {
    int64_t id = event_id(&cursor->event.scan);
    found = BUFFER_PUSH(&cursor->ancestors, id) || FAIL_MEMORY(error);
  }
  return next_ancestor(base);
}

// Descendants follow a slice on its track, up to the first that is no deeper than it.
static int next_descendant(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  EventScan *scan = &cursor->event.scan;
  Error *error = &session_of(base)->error;
  if (event_scan_next(scan, error) && scan->block &&
      event_column(scan, SLICE_DEPTH, error) <= cursor->start_depth) {
    event_scan_stop(scan);
  }
  return sql_status(session_of(base));
}

static int start_descendants(sqlite3_vtab_cursor *base, int number, const char *text, int argc,
                             sqlite3_value **argv) {
  (void)number, (void)text;
  Cursor *cursor = (Cursor *)base;
  SqlSession *session = session_of(base);
  EventScan *scan = &cursor->event.scan;
  if (!find_start(cursor, argc, argv)) return sql_status(session);
  cursor->start_depth = event_column(scan, SLICE_DEPTH, &session->error);
  int64_t track = scan->block->info->owner;
  EventFilter from_start = {{cursor->start_id, INT64_MAX}, {track, track}, UNBOUNDED};
  event_scan_start(scan, session->trace, EVENTS_SLICES, from_start, &session->error);
  return sql_status(session) == SQLITE_OK ? next_descendant(base) : SQLITE_ERROR;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  if (column < ((EventTable *)base->pVtab)->column_count) {
    return event_cursor_column(base, context, column);
  }
  sqlite3_result_int64(context, ((Cursor *)base)->start_id);
  return SQLITE_OK;
}

int relatives_tables_register(sqlite3 *db, SqlSession *session) {
  static const sqlite3_module ANCESTORS =
      TABLE_MODULE(connect_table, plan, start_ancestors, next_ancestor, event_cursor_at_end,
                   read_column, event_cursor_row_id);
  static const sqlite3_module DESCENDANTS =
      TABLE_MODULE(connect_table, plan, start_descendants, next_descendant, event_cursor_at_end,
                   read_column, event_cursor_row_id);
  int result = sqlite3_create_module(db, "slice_ancestors", &ANCESTORS, session);
  if (result != SQLITE_OK) return result;
  return sqlite3_create_module(db, "slice_descendants", &DESCENDANTS, session);
}
