#include <stdlib.h>

#include "analysis/timeline/timeline.h"
#include "base/escape.h"
#include "base/numbers.h"
#include "http/routes/routes.h"

enum {
  MAX_WINDOW_WIDTH = 16384,
  USUAL_WIDTH = 1000,
  DEFAULT_PAGE_SIZE = 1000,
  MAX_ITEMS = 100000,  // in one reply
};

// What a route is asked for, and what it found.
typedef struct {
  Trace *trace;
  TimeWindow window;
  Buffer tracks;  // BlockRange, in the order of their events' ids
  Buffer items;
  Buffer json;
} View;

static int compare_ranges(const void *a, const void *b) {
  const BlockInfo *left = ((const BlockRange *)a)->at;
  const BlockInfo *right = ((const BlockRange *)b)->at;
  return (left > right) - (left < right);
}

// Samples are owned by threads, and the other kinds by tracks.
static bool select_tracks(const Request *request, View *view, EventKind kind, Error *error) {
  const char *owner = kind == EVENTS_SAMPLES ? "thread" : "track";
  const char *list = request_parameter(request, owner);
  int64_t highest = view->trace->track_count;
  if (kind == EVENTS_SAMPLES &&
      !db_get_integer(view->trace->db, "SELECT max(id) FROM threads", &highest, error))
    return false;
  const BlockIndex *index = &view->trace->indexes[kind];
  if (!list) buffer_add(&view->tracks, buffer_text(&index->owners));
  for (const char *end; list; list = *end ? end + 1 : NULL) {
    end = list + strcspn(list, ",");
    int64_t id;
    if (!text_to_int64(text_between(list, end), &id)) {
      return FAIL(error, ERROR_USAGE, "%s must be an id, or several joined by commas", owner);
    }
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
  buffer_printf(&view->json, "{\"start\":\"%lld\",\"end\":\"%lld\",", (long long)window->start,
                (long long)window->end);
  return true;
}

// Runs `find` on each track, until the reply would be too large.
static bool find_visible(Request *request, View *view, size_t item_size,
                         bool (*find)(Trace *, int64_t, TimeWindow, Buffer *, Error *),
                         Error *error) {
  size_t largest = MAX_ITEMS * item_size;
  for (size_t i = 0; i < track_count(view) && view->items.size <= largest; i++) {
    if (!request_is_wanted(request, 0)) return FAIL(error, ERROR_CANCELLED, "cancelled");
    if (!find(view->trace, track_at(view, i), view->window, &view->items, error)) return false;
  }
  buffer_printf(&view->json, "\"truncated\":%s,", view->items.size > largest ? "true" : "false");
  view->items.size = min_size(view->items.size, largest);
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
    buffer_printf(&view->json, "\"next\":\"%lld\",",
                  (long long)BUFFER_ITEMS(VisibleSlice, &view->items)[limit - 1].id);
  } else {
    buffer_add(&view->json, TEXT("\"next\":null,"));
  }
  return true;
}

static void add_integer(Buffer *json, Text before, int64_t value) {
  buffer_add(json, before);
  buffer_add_int(json, value);
}

static void add_span(const StackTable *stacks, const VisibleSlice *slice, Buffer *json) {
  add_integer(json, TEXT(",\"ts\":\""), slice->ts);
  add_integer(json, TEXT("\",\"dur\":\""), slice->dur);
  add_integer(json, TEXT("\",\"depth\":"), stack_entry(stacks, slice->stack)->depth);
  buffer_add(json, TEXT(",\"name\":"));
  escape_json(json, stack_name(stacks, slice->stack));
}

static void add_slice(const StackTable *stacks, const VisibleSlice *slice, Buffer *json) {
  add_integer(json, TEXT("{\"id\":"), slice->id);
  add_integer(json, TEXT(",\"track_id\":"), slice->track);
  add_span(stacks, slice, json);
  add_integer(json, TEXT(",\"count\":"), slice->count);
  buffer_add(json, slice->unfinished ? TEXT(",\"unfinished\":true}") : TEXT("}"));
}

static void add_slices(View *view,
                       void (*add)(const StackTable *, const VisibleSlice *, Buffer *)) {
  buffer_add(&view->json, TEXT("\"slices\":["));
  for (size_t i = 0; i < BUFFER_COUNT(VisibleSlice, &view->items); i++) {
    buffer_add(&view->json, i ? TEXT(",\n") : TEXT("\n"));
    add(&view->trace->stacks, BUFFER_ITEMS(VisibleSlice, &view->items) + i, &view->json);
  }
}

static void add_counter(const VisibleCounter *counter, Buffer *json) {
  add_integer(json, TEXT("{\"track_id\":"), counter->track);
  add_integer(json, TEXT(",\"ts\":\""), counter->ts);
  add_integer(json, TEXT("\",\"count\":"), counter->count);
  buffer_add(json, TEXT(",\"min\":"));
  escape_json_value(json, real_value(counter->lowest));
  buffer_add(json, TEXT(",\"max\":"));
  escape_json_value(json, real_value(counter->highest));
  buffer_add(json, TEXT(",\"value\":"));
  escape_json_value(json, real_value(counter->last));
  buffer_add_char(json, '}');
}

// Ends the list that the reply was left in, and sends it unless something failed.
static bool close_view(Request *request, View *view, Error *error) {
  buffer_add(&view->json, TEXT("]}\n"));
  bool ok =
      !error_occurred(error) && reply_buffer(request, MHD_HTTP_OK, JSON_TYPE, &view->json, error);
  BUFFERS_FREE(&view->tracks, &view->items, &view->json);
  return ok;
}

bool route_slices(Request *request, Error *error) {
  View view = {0};
  if (open_view(request, EVENTS_SLICES, &view, error) &&
      (view.window.width
           ? find_visible(request, &view, sizeof(VisibleSlice), timeline_slices, error)
           : find_page(request, &view, error))) {
    add_slices(&view, add_slice);
  }
  return close_view(request, &view, error);
}

bool route_counters(Request *request, Error *error) {
  View view = {.window.width = USUAL_WIDTH};
  if (open_view(request, EVENTS_COUNTERS, &view, error) &&
      find_visible(request, &view, sizeof(VisibleCounter), timeline_counter, error)) {
    buffer_add(&view.json, TEXT("\"counters\":["));
    for (size_t i = 0; i < BUFFER_COUNT(VisibleCounter, &view.items); i++) {
      buffer_add(&view.json, i ? TEXT(",\n") : TEXT("\n"));
      add_counter(BUFFER_ITEMS(VisibleCounter, &view.items) + i, &view.json);
    }
  }
  return close_view(request, &view, error);
}

static void add_sampled(const StackTable *stacks, const VisibleSlice *slice, Buffer *json) {
  add_integer(json, TEXT("{\"stack_id\":"), slice->stack);
  add_integer(json, TEXT(",\"thread_id\":"), slice->track);
  add_span(stacks, slice, json);
  buffer_add_char(json, '}');
}

bool route_samples(Request *request, Error *error) {
  View view = {.window.width = USUAL_WIDTH};
  if (open_view(request, EVENTS_SAMPLES, &view, error) &&
      find_visible(request, &view, sizeof(VisibleSlice), timeline_samples, error)) {
    add_slices(&view, add_sampled);
  }
  return close_view(request, &view, error);
}

bool route_overview(Request *request, Error *error) {
  View view = {.window.width = USUAL_WIDTH};
  if (open_view(request, EVENTS_SLICES, &view, error) &&
      (view.window.end <= view.window.start ||
       timeline_overview(view.trace, view.window, &view.items, error))) {
    buffer_add(&view.json, TEXT("\"counts\":["));
    for (size_t i = 0; i < BUFFER_COUNT(int64_t, &view.items); i++) {
      add_integer(&view.json, i ? TEXT(",") : TEXT(""), BUFFER_ITEMS(int64_t, &view.items)[i]);
    }
  }
  return close_view(request, &view, error);
}

bool route_search(Request *request, Error *error) {
  Progress progress = {.report = request_is_wanted, .context = request};
  SliceSearch search = {text_of(request_parameter(request, "name")), 0,
                        request_parameter(request, "before") != NULL, &progress};
  int64_t count;
  VisibleSlice found;
  if (!search.text.size) return FAIL(error, ERROR_USAGE, "name must be the text to search for");
  if (!request_integer(request, search.backwards ? "before" : "after", 1, INT64_MAX,
                       &search.from_id, error) ||
      !request_open_trace(request, error) ||
      !timeline_search(request->trace, search, &count, &found, error)) {
    return false;
  }
  Buffer json = {0};
  add_integer(&json, TEXT("{\"count\":"), count);
  buffer_add(&json, found.id ? TEXT(",\"slice\":") : TEXT(",\"slice\":null"));
  if (found.id) add_slice(&request->trace->stacks, &found, &json);
  buffer_add(&json, TEXT("}\n"));
  return reply_buffer(request, MHD_HTTP_OK, JSON_TYPE, &json, error);
}
