// Lists the rows of a timeline: tracks, and threads with timed samples. A long reply is streamed.
#include <stdlib.h>

#include "analysis/timeline/track_list.h"
#include "base/escape.h"
#include "http/routes/routes.h"
#include "store/db/db_json.h"

enum { DEFAULT_PAGE_SIZE = 1000, MAX_PAGE_SIZE = 100000, BATCH_SIZE = 64 << 10 };

// The thread, process and source that a row belongs to. A pid or tid is sent as a string, because
// it may exceed 2^53 or be text.
#define OWNER_COLUMNS                                                                \
  "CAST(th.tid AS TEXT) AS tid, CAST(p.pid AS TEXT) AS pid, p.name AS process_name," \
  " p.labels AS process_labels, s.name AS source_name, s.label AS source_label"

// The arrays of the reply, by `is_sampled_thread`. ?1 is a row's id, and ?2 its max_depth.
static const struct {
  const char *key;
  const char *select_row;
} ARRAYS[] = {
    {"tracks",
     "SELECT t.id, t.kind, t.name, t.thread_id, t.process_id, t.overflow_of, t.event_count,"
     " t.max_depth, t.source_id, " OWNER_COLUMNS
     " FROM tracks t LEFT JOIN threads th ON th.id = t.thread_id"
     " LEFT JOIN processes p ON p.id = t.process_id LEFT JOIN sources s ON s.id = t.source_id"
     " WHERE t.id = ?1"},
    {"sampled_threads",
     "SELECT th.id AS thread_id, th.name, th.process_id, p.source_id, ?2 AS "
     "max_depth, " OWNER_COLUMNS " FROM threads th JOIN processes p ON p.id = th.process_id"
     " LEFT JOIN sources s ON s.id = p.source_id WHERE th.id = ?1"},
};

// Batches are made while the request holds its trace, but the stream may be destroyed after that.
// So it keeps no statement between batches.
typedef struct {
  sqlite3 *db;
  bool is_paged;
  Buffer rows;   // ListedTrack
  size_t array;  // the index in ARRAYS of the one being written
  size_t next_row;
  Buffer text;  // the JSON of the next batch, before it is escaped
  JsonWriter json;
  Buffer batch;
  size_t sent;  // how many bytes of the batch have been sent
} TrackStream;

static void destroy_stream(void *context) {
  TrackStream *stream = context;
  BUFFERS_FREE(&stream->rows, &stream->text, &stream->batch);
  free(stream);
}

static bool is_finished(const TrackStream *stream) { return stream->array == COUNT_OF(ARRAYS); }

static bool put_row(TrackStream *stream, sqlite3_stmt *select, const ListedTrack *row,
                    Error *error) {
  JsonWriter *json = &stream->json;
  json_begin_object(json, NULL);
  const Value values[] = {integer_value(row->id), integer_value(row->max_depth)};
  if (db_bind(select, values, row->is_sampled_thread ? 2 : 1, error) && db_step(select, error)) {
    db_put_columns(json, select, error);
  }
  if (stream->is_paged) {
    json_put_value(json, "position",
                   row->position == NO_POSITION ? NULL_VALUE : integer_value(row->position));
    json_put_int(json, "group_start", row->group_start);
    json_put_int(json, "group_end", row->group_end);
  }
  json_end_object(json);
  return !error_occurred(error);
}

// Writes more of the current array, and moves on to the next if that completes it.
static bool continue_array(TrackStream *stream, Error *error) {
  size_t count = BUFFER_COUNT(ListedTrack, &stream->rows);
  if (!stream->next_row) json_begin_array(&stream->json, ARRAYS[stream->array].key);
  sqlite3_stmt *select = db_prepare(stream->db, ARRAYS[stream->array].select_row, NO_VALUES, error);
  bool ok = select != NULL;
  while (ok && stream->next_row < count) {
    const ListedTrack *row = BUFFER_ITEMS(ListedTrack, &stream->rows) + stream->next_row++;
    if (row->is_sampled_thread == stream->array) ok = put_row(stream, select, row, error);
    if (stream->text.size >= BATCH_SIZE) break;
  }
  sqlite3_finalize(select);
  if (stream->next_row == count) {
    json_end_array(&stream->json);
    stream->array++;
    stream->next_row = 0;
  }
  return ok;
}

static bool make_batch(TrackStream *stream, Error *error) {
  while (!is_finished(stream) && stream->text.size < BATCH_SIZE) {
    if (!continue_array(stream, error)) return false;
  }
  if (is_finished(stream)) {
    json_end_object(&stream->json);
    buffer_add_char(&stream->text, '\n');
  }
  stream->sent = stream->batch.size = 0;
  if (!buffer_check(&stream->text, error)) return false;
  escape_json_to_ascii(&stream->batch, buffer_text(&stream->text));
  stream->text.size = 0;
  return buffer_check(&stream->batch, error);
}

// After a failure the reply ends without its final chunk, so the client can tell.
static ssize_t send_batches(void *context, uint64_t position, char *out, size_t room) {
  (void)position;
  TrackStream *stream = context;
  if (stream->sent == stream->batch.size) {
    if (is_finished(stream)) return MHD_CONTENT_READER_END_OF_STREAM;
    if (!make_batch(stream, &(Error){0})) return MHD_CONTENT_READER_END_WITH_ERROR;
  }
  size_t size = min_size(room, stream->batch.size - stream->sent);
  memcpy(out, stream->batch.data + stream->sent, size);
  stream->sent += size;
  return (ssize_t)size;
}

static bool asks_for_page(const Request *request) {
  static const char *const PARAMETERS[] = {"search", "limit", "cursor", "track", "thread"};
  for (size_t i = 0; i < COUNT_OF(PARAMETERS); i++) {
    if (request_parameter(request, PARAMETERS[i])) return true;
  }
  return false;
}

static void put_counts(JsonWriter *json, const TrackQuery *query, TrackCounts counts) {
  json_put_int(json, "total", counts.total);
  json_put_int(json, "matched", counts.matched);
  bool is_by_id = query->track_ids.size || query->thread_ids.size;
  if (!is_by_id && counts.matched - query->limit > query->first_position) {
    json_put_int_as_string(json, "next", query->first_position + query->limit);
  } else {
    json_put_value(json, "next", NULL_VALUE);
  }
}

static void put_work(JsonWriter *json, const Trace *trace) {
  int64_t start;
  int64_t end;
  track_list_work(trace, &start, &end);
  json_put_int_as_string(json, "work_start", start);
  json_put_int_as_string(json, "work_end", end);
}

static bool find_page(Request *request, TrackStream *stream, Error *error) {
  TrackQuery query = {request_parameter(request, "search"), .limit = DEFAULT_PAGE_SIZE};
  TrackCounts counts;
  bool ok = request_integer(request, "limit", 1, MAX_PAGE_SIZE, &query.limit, error) &&
            request_integer(request, "cursor", 0, INT64_MAX, &query.first_position, error) &&
            request_ids(request, "track", &query.track_ids, error) &&
            request_ids(request, "thread", &query.thread_ids, error) &&
            track_list_page(request->trace, &query, &stream->rows, &counts, error);
  if (ok) put_counts(&stream->json, &query, counts);
  if (ok) put_work(&stream->json, request->trace);
  BUFFERS_FREE(&query.track_ids, &query.thread_ids);
  return ok;
}

bool route_tracks(Request *request, Error *error) {
  TrackStream *stream = request_open_trace(request, error) ? allocate(sizeof *stream, error) : NULL;
  if (!stream) return false;
  *stream =
      (TrackStream){request->trace->db, asks_for_page(request), .json = json_writer(&stream->text)};
  json_begin_object(&stream->json, NULL);
  bool ok = (stream->is_paged ? find_page(request, stream, error)
                              : track_list_all(request->trace, &stream->rows, error)) &&
            make_batch(stream, error);
  if (!ok || is_finished(stream)) {
    ok = ok && reply_buffer(request, MHD_HTTP_OK, JSON_TYPE, &stream->batch, error);
    destroy_stream(stream);
    return ok;
  }
  return reply_stream(request, JSON_TYPE, (BodyStream){send_batches, stream, destroy_stream},
                      error);
}
