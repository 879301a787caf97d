// Lists the rows of a timeline: tracks, and threads with timed samples.
#include "http/routes/routes.h"
#include "store/db/db_json.h"

// The thread, process and source that a row belongs to. A pid or tid is sent as a string, because
// it may exceed 2^53 or be text.
#define OWNER_COLUMNS                                                                \
  "CAST(th.tid AS TEXT) AS tid, CAST(p.pid AS TEXT) AS pid, p.name AS process_name," \
  " p.labels AS process_labels, s.name AS source_name, s.label AS source_label"

bool route_tracks(Request *request, Error *error) {
  // In the order that a timeline shows them.
  static const char TRACKS[] =
      "SELECT t.id, t.kind, t.name, t.thread_id, t.process_id, t.overflow_of, t.event_count,"
      " t.max_depth, t.source_id, " OWNER_COLUMNS
      " FROM tracks t LEFT JOIN threads th ON th.id = t.thread_id"
      " LEFT JOIN processes p ON p.id = t.process_id LEFT JOIN sources s ON s.id = t.source_id"
      " ORDER BY t.source_id, p.id IS NULL, coalesce(p.sort_index, 0), p.pid, p.id, t.kind <> "
      "'thread', t.kind,"
      " coalesce(th.sort_index, 0), th.tid, t.name, coalesce(t.overflow_of, t.id), t.id";
  static const char SAMPLED_THREADS[] =
      "SELECT th.id AS thread_id, th.name, th.process_id, p.source_id, (SELECT max(depth)"
      " FROM metrics m CROSS JOIN stack_totals ON metric_id = m.id AND thread_id = th.id"
      " JOIN stacks ON stacks.id = stack_id) AS max_depth, " OWNER_COLUMNS
      " FROM threads th JOIN processes p ON p.id = th.process_id JOIN sources s ON s.id = "
      "p.source_id"
      " WHERE th.id IN (SELECT owner_id FROM _blocks WHERE kind = ? AND last_key > ?)"
      " AND max_depth IS NOT NULL"
      " ORDER BY s.id, coalesce(p.sort_index, 0), p.pid, p.id, coalesce(th.sort_index, 0), th.tid";
  if (!request_open_trace(request, error)) return false;
  sqlite3 *db = request->trace->db;
  Buffer body = {0};
  JsonWriter json = json_writer(&body);
  json_begin_object(&json, NULL);
  bool ok =
      db_put_rows(&json, "tracks", db_prepare(db, TRACKS, NO_VALUES, error), error) &&
      db_put_rows(&json, "sampled_threads",
                  db_prepare(db, SAMPLED_THREADS,
                             VALUES(integer_value(EVENTS_SAMPLES), integer_value(NO_TIME)), error),
                  error);
  json_end_object(&json);
  ok = ok && reply_json(request, MHD_HTTP_OK, &body, error);
  buffer_free(&body);
  return ok;
}
