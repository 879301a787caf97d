// The routes of the timeline view: slices, counters, samples and overview. docs/http.md
// describes their replies.
#include <stdlib.h>

#include "analysis/timeline/bit_set.h"
#include "analysis/timeline/timeline.h"
#include "base/background.h"
#include "base/json_writer.h"
#include "base/numbers.h"
#include "http/routes/routes.h"

enum {
  MAX_WINDOW_WIDTH = 16384,
  DEFAULT_WIDTH = 1000,
  DEFAULT_PAGE_SIZE = 1000,
  MAX_ITEMS = 100000,  // in one reply
};

// One request's parameters, results and reply.
typedef struct {
  Trace *trace;
  TimeWindow window;
  Buffer ids;     // int64_t: the tracks or threads that the request names
  Buffer tracks;  // BlockRange, in the order of their events' ids
  Buffer items;   // the results: VisibleSlice, VisibleCounter or int64_t
  Buffer body;
  JsonWriter json;  // writes to `body`
} View;

static int compare_ranges(const void *a, const void *b) {
  const BlockInfo *left = ((const BlockRange *)a)->at;
  const BlockInfo *right = ((const BlockRange *)b)->at;
  return (left > right) - (left < right);
}

// Fills `view->tracks` from the request. Samples are selected by thread, and other events by track.
static bool select_tracks(const Request *request, View *view, EventKind kind, Error *error) {
  const char *owner = kind == EVENTS_SAMPLES ? "thread" : "track";
  int64_t highest = view->trace->track_count;
  if (kind == EVENTS_SAMPLES &&
      !db_get_integer(view->trace->db, "SELECT max(id) FROM threads", &highest, error))
    return false;
  const BlockIndex *index = &view->trace->indexes[kind];
  if (!request_ids(request, owner, &view->ids, error)) return false;
  if (!view->ids.size) buffer_add(&view->tracks, buffer_text(&index->owners));
  for (size_t i = 0; i < BUFFER_COUNT(int64_t, &view->ids); i++) {
    int64_t id = BUFFER_ITEMS(int64_t, &view->ids)[i];
    if (id < 1 || id > highest) {
      return FAIL(error, ERROR_NOT_FOUND, "the trace has no %s %lld", owner, (long long)id);
    }
    BlockRange blocks = block_index_owner(index, id);
    if (blocks.at) BUFFER_PUSH(&view->tracks, blocks);
  }
  BlockRange *tracks = BUFFER_ITEMS(BlockRange, &view->tracks);
  size_t count = BUFFER_COUNT(BlockRange, &view->tracks);
  if (count) qsort(tracks, count, sizeof *tracks, compare_ranges);
  size_t distinct = 0;
  for (size_t i = 0; i < count; i++) {
    if (!distinct || tracks[distinct - 1].at != tracks[i].at) tracks[distinct++] = tracks[i];
  }
  view->tracks.size = distinct * sizeof *tracks;
  return buffer_check(&view->tracks, error);
}

static size_t track_count(const View *view) { return BUFFER_COUNT(BlockRange, &view->tracks); }

static int64_t track_at(const View *view, size_t index) {
  return BUFFER_ITEMS(BlockRange, &view->tracks)[index].at->owner;
}

static bool open_view(Request *request, EventKind kind, View *view, Error *error) {
  view->json = json_writer(&view->body);
  if (!request_open_trace(request, error)) return false;
  view->trace = request->trace;
  TimeWindow *window = &view->window;
  window->start = view->trace->start_ts;
  window->end = saturating_add(view->trace->end_ts, 1);
  if (!request_integer(request, "start", INT64_MIN, INT64_MAX, &window->start, error) ||
      !request_integer(request, "end", INT64_MIN, INT64_MAX, &window->end, error) ||
      !request_integer(request, "width", 1, MAX_WINDOW_WIDTH, &window->width, error) ||
      !select_tracks(request, view, kind, error)) {
    return false;
  }
  if (window->end < window->start && request_parameter(request, "start") &&
      request_parameter(request, "end")) {
    return FAIL(error, ERROR_USAGE, "end lies before start");
  }
  if (window->end <= window->start) view->tracks.size = 0;
  json_begin_object(&view->json, NULL);
  json_put_int_as_string(&view->json, "start", window->start);
  json_put_int_as_string(&view->json, "end", window->end);
  return true;
}

// Runs `find` on each track, until the reply would be too large.
static bool find_visible(Request *request, View *view, size_t item_size,
                         bool (*find)(Trace *, int64_t, TimeWindow, Buffer *, Error *),
                         Error *error) {
  size_t max_bytes = MAX_ITEMS * item_size;
  for (size_t i = 0; i < track_count(view) && view->items.size <= max_bytes; i++) {
    if (!request_is_wanted(request, 0)) return FAIL(error, ERROR_CANCELLED, "cancelled");
    if (!find(view->trace, track_at(view, i), view->window, &view->items, error)) return false;
  }
  json_put_bool(&view->json, "truncated", view->items.size > max_bytes);
  view->items.size = min_size(view->items.size, max_bytes);
  return true;
}

static bool find_page(Request *request, View *view, Error *error) {
  int64_t limit = DEFAULT_PAGE_SIZE;
  int64_t cursor = 0;
  if (!request_integer(request, "limit", 1, MAX_ITEMS, &limit, error) ||
      !request_integer(request, "cursor", 0, INT64_MAX, &cursor, error)) {
    return false;
  }
  for (size_t i = 0; i < track_count(view); i++) {
    if (!timeline_page(view->trace, track_at(view, i), view->window, cursor, (size_t)limit + 1,
                       &view->items, error)) {
      return false;
    }
  }
  if (BUFFER_COUNT(VisibleSlice, &view->items) > (size_t)limit) {
    view->items.size -= sizeof(VisibleSlice);
    json_put_int_as_string(&view->json, "next",
                           BUFFER_ITEMS(VisibleSlice, &view->items)[limit - 1].id);
  } else {
    json_put_value(&view->json, "next", NULL_VALUE);
  }
  return true;
}

// Writes the members that real slices and those made from samples have in common.
static void put_span_members(const StackTable *stacks, const VisibleSlice *slice,
                             JsonWriter *json) {
  json_put_int_as_string(json, "ts", slice->ts);
  json_put_int_as_string(json, "dur", slice->dur);
  json_put_int(json, "depth", stack_entry(stacks, slice->stack)->depth);
  json_put_text(json, "name", stack_name(stacks, slice->stack));
}

void put_slice_members(const StackTable *stacks, const VisibleSlice *slice, JsonWriter *json) {
  json_put_int(json, "id", slice->id);
  json_put_int(json, "track_id", slice->track);
  put_span_members(stacks, slice, json);
  json_put_int(json, "count", slice->count);
  if (slice->unfinished) json_put_bool(json, "unfinished", true);
}

void put_sample_members(const StackTable *stacks, const VisibleSlice *slice, JsonWriter *json) {
  json_put_int(json, "stack_id", slice->stack);
  json_put_int(json, "thread_id", slice->track);
  put_span_members(stacks, slice, json);
  json_put_int(json, "count", slice->count);
  if (slice->count == 1) return;
  json_put_int_as_string(json, "longest_ts", slice->longest_ts);
  json_put_int_as_string(json, "longest_dur", slice->longest_dur);
}

// A part of the array of slices.
typedef struct {
  const StackTable *stacks;
  bool are_sampled;
  const SearchMatches *matches;  // or NULL
  const VisibleSlice *slices;
  size_t count;
  JsonWriter json;
} SlicePart;

static void put_slice(const SlicePart *part, const VisibleSlice *slice, JsonWriter *json) {
  const SearchMatches *matches = part->matches;
  json_begin_object(json, NULL);
  (part->are_sampled ? put_sample_members : put_slice_members)(part->stacks, slice, json);
  if (matches && (part->are_sampled ? bit_set_has(&matches->sampled_stacks, slice->stack)
                                    : bit_set_has(&matches->slices, slice->id))) {
    json_put_bool(json, "matches", true);
  }
  json_end_object(json);
}

static bool put_part(void *argument, Error *error) {
  enum { PREFETCH_DISTANCE = 8 };
  // Copies, since two threads that write to one cache line would slow each other.
  SlicePart part = *(SlicePart *)argument;
  Buffer out = *part.json.out;
  JsonWriter json = part.json;
  json.out = &out;
  for (size_t i = 0; i < part.count; i++) {
    if (i + PREFETCH_DISTANCE < part.count) {
      __builtin_prefetch(stack_entry(part.stacks, part.slices[i + PREFETCH_DISTANCE].stack));
    }
    json_break_line(&json);
    put_slice(&part, &part.slices[i], &json);
  }
  *part.json.out = out;
  return buffer_check(&out, error);
}

// The second half of a long array is written on another thread.
static void put_slices(Request *request, View *view, EventKind kind, Error *error) {
  enum { MIN_PARALLEL_SLICES = 4096, USUAL_SLICE_BYTES = 128 };
  bool has_search = request_parameter(request, "text") || request_parameter(request, "name_of");
  const SearchMatches *matches = has_search ? run_search(request, error) : NULL;
  if (has_search && !matches) return;
  json_begin_array(&view->json, "slices");
  SlicePart first = {&view->trace->stacks,
                     kind == EVENTS_SAMPLES,
                     matches,
                     BUFFER_ITEMS(VisibleSlice, &view->items),
                     BUFFER_COUNT(VisibleSlice, &view->items),
                     view->json};
  SlicePart second = first;
  Buffer rest = {0};
  buffer_reserve(&view->body, first.count * USUAL_SLICE_BYTES);
  Background *background = first.count < MIN_PARALLEL_SLICES ? NULL : background_create(1, error);
  if (background) {
    first.count /= 2;
    second.slices += first.count;
    second.count -= first.count;
    second.json = json_writer(&rest);
    buffer_reserve(&rest, second.count * USUAL_SLICE_BYTES);
    background_submit(background, put_part, &second, error);
  }
  put_part(&first, error);
  if (background && background_wait(background, error)) {
    buffer_add_char(&view->body, ',');
    buffer_add(&view->body, buffer_text(&rest));
  }
  background_destroy(background);
  buffer_free(&rest);
  json_end_array(&view->json);
}

static void put_counters(View *view) {
  JsonWriter *json = &view->json;
  json_begin_array(json, "counters");
  for (size_t i = 0; i < BUFFER_COUNT(VisibleCounter, &view->items); i++) {
    const VisibleCounter *counter = BUFFER_ITEMS(VisibleCounter, &view->items) + i;
    json_break_line(json);
    json_begin_object(json, NULL);
    json_put_int(json, "track_id", counter->track);
    json_put_int_as_string(json, "ts", counter->ts);
    json_put_int(json, "count", counter->count);
    json_put_value(json, "min", real_value(counter->lowest));
    json_put_value(json, "max", real_value(counter->highest));
    json_put_value(json, "value", real_value(counter->last));
    json_end_object(json);
  }
  json_end_array(json);
}

// Ends the reply's object, sends it unless something failed, and frees the view.
static bool close_view(Request *request, View *view, Error *error) {
  json_end_object(&view->json);
  buffer_add_char(&view->body, '\n');
  bool ok =
      !error_occurred(error) && reply_buffer(request, MHD_HTTP_OK, JSON_TYPE, &view->body, error);
  BUFFERS_FREE(&view->ids, &view->tracks, &view->items, &view->body);
  return ok;
}

bool route_slices(Request *request, Error *error) {
  View view = {0};
  if (open_view(request, EVENTS_SLICES, &view, error) &&
      (view.window.width
           ? find_visible(request, &view, sizeof(VisibleSlice), timeline_slices, error)
           : find_page(request, &view, error))) {
    put_slices(request, &view, EVENTS_SLICES, error);
  }
  return close_view(request, &view, error);
}

bool route_counters(Request *request, Error *error) {
  View view = {.window.width = DEFAULT_WIDTH};
  if (open_view(request, EVENTS_COUNTERS, &view, error) &&
      find_visible(request, &view, sizeof(VisibleCounter), timeline_counter, error)) {
    put_counters(&view);
  }
  return close_view(request, &view, error);
}

bool route_samples(Request *request, Error *error) {
  View view = {.window.width = DEFAULT_WIDTH};
  if (open_view(request, EVENTS_SAMPLES, &view, error) &&
      find_visible(request, &view, sizeof(VisibleSlice), timeline_samples, error)) {
    put_slices(request, &view, EVENTS_SAMPLES, error);
  }
  return close_view(request, &view, error);
}

bool route_overview(Request *request, Error *error) {
  View view = {.window.width = DEFAULT_WIDTH};
  if (open_view(request, EVENTS_SLICES, &view, error) &&
      (view.window.end <= view.window.start ||
       timeline_overview(view.trace, view.window, &view.items, error))) {
    json_begin_array(&view.json, "counts");
    for (size_t i = 0; i < BUFFER_COUNT(int64_t, &view.items); i++) {
      json_put_int(&view.json, NULL, BUFFER_ITEMS(int64_t, &view.items)[i]);
    }
    json_end_array(&view.json);
  }
  return close_view(request, &view, error);
}
