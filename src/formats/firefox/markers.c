// Replays a thread's markers. They become slices on a separate track of the thread, except for
// Gecko's allocation markers, which become allocations.
#include "formats/firefox/events.h"
#include "formats/firefox/payload.h"

enum { PHASE_INSTANT, PHASE_INTERVAL, PHASE_START, PHASE_END };

typedef struct {
  int32_t name;
  int32_t category;
  int32_t phase;
  int64_t start;  // `start` and `end` may be NO_TIME
  int64_t end;
  FirefoxPayload payload;
} Marker;

typedef struct {
  const FirefoxContext *context;
  bool has_phases;
  ColumnCursor names, categories, phases, starts, ends, payloads;
  int64_t offset;   // for the next event
  TrackId track;    // 0 until the first slice
  MetricId causes;  // 0 until the first marker with a stack
  Buffer args;
  Buffer scratch;
} Markers;

static int64_t time_of(Text value) { return cell_time(json_cell(value)); }

// Old markers have a single time and no phase. The phase and any interval come from the payload.
static void infer_phase(Marker *marker) {
  const FirefoxPayload *payload = &marker->payload;
  int64_t start = time_of(payload->start_time);
  int64_t end = time_of(payload->end_time);
  marker->phase = PHASE_INSTANT;
  marker->end = marker->start;
  if (text_equal(payload->type, TEXT("\"tracing\""))) {
    if (text_equal(payload->interval, TEXT("\"start\""))) marker->phase = PHASE_START;
    if (text_equal(payload->interval, TEXT("\"end\""))) marker->phase = PHASE_END;
  } else if (start != NO_TIME && end != NO_TIME && start != end) {
    marker->phase = PHASE_INTERVAL;
    marker->start = start;
    marker->end = end;
  }
}

static int64_t shifted(int64_t time, int64_t shift) {
  return time == NO_TIME ? NO_TIME : saturating_add(time, shift);
}

// Reads the next marker. Returns false if its phase is invalid or lacks a time. A time that the
// phase does not use may hold garbage, so it is overwritten with the time that is used.
static bool next_marker(Markers *markers, Marker *marker) {
  *marker = (Marker){.name = cell_index(column_next(&markers->names)),
                     .category = cell_index(column_next(&markers->categories)),
                     .phase = cell_index(column_next(&markers->phases)),
                     .start = cell_time(column_next(&markers->starts)),
                     .end = cell_time(column_next(&markers->ends)),
                     .payload = firefox_payload(cell_json(column_next(&markers->payloads)))};
  if (!markers->has_phases) infer_phase(marker);
  if (marker->phase == PHASE_END) marker->start = marker->end;
  if (marker->phase != PHASE_INTERVAL) marker->end = marker->start;
  marker->start = shifted(marker->start, markers->context->shift);
  marker->end = shifted(marker->end, markers->context->shift);
  return marker->phase >= PHASE_INSTANT && marker->phase <= PHASE_END && marker->start != NO_TIME &&
         marker->end != NO_TIME;
}

// Returns false if the marker is not a valid allocation.
static bool add_allocation(const FirefoxContext *context, const Marker *marker) {
  const FirefoxPayload *payload = &marker->payload;
  bool is_js = text_equal(payload->type, TEXT("\"JS allocation\""));
  if (!is_js && !text_equal(payload->type, TEXT("\"Native allocation\""))) return false;
  Allocation allocation = {.heap = is_js ? context->js_heap : context->native_heap};
  if (!json_scaled_integer(payload->size, 0, &allocation.bytes)) {
    firefox_warn(context, WARNING_BAD_ALLOCATION);
    return false;
  }
  if (!json_scaled_integer(payload->address, 0, &allocation.address)) allocation.address = 0;
  allocation.thread = firefox_allocating_thread(
      context, payload->tid.data ? json_number(payload->tid) : NULL_VALUE);
  builder_allocation(context->reading->builder, marker->start,
                     firefox_stack(context->stacks, payload->stack), &allocation,
                     context->reading->error);
  return true;
}

static TrackId find_track(const FirefoxContext *context) {
  Topology *topology = builder_topology(context->reading->builder);
  Error *error = context->reading->error;
  StringId name = dictionary_string(topology->dictionary, TEXT("Markers"), error);
  return topology_side_track(topology, context->id, name, error);
}

static Event make_event(Markers *markers, const Marker *marker) {
  const FirefoxStacks *stacks = markers->context->stacks;
  Text args = firefox_payload_args(&marker->payload, stacks, &markers->args, &markers->scratch);
  Event event = {marker->start, markers->offset++, string_list_at(&stacks->strings, marker->name),
                 .details = {args, NO_TIME, NO_TIME}};
  // An end closes the latest open start with the same name, whatever its category.
  if (marker->phase != PHASE_END) {
    event.category = string_list_at(&stacks->categories, marker->category);
  }
  if (!event.name.data) {
    firefox_warn(markers->context, WARNING_MISSING_STRING);
    event.name = TEXT("(unknown)");
  }
  return event;
}

static void add_slice(Markers *markers, const Marker *marker) {
  Builder *builder = markers->context->reading->builder;
  Error *error = markers->context->reading->error;
  if (!markers->track) markers->track = find_track(markers->context);
  Event event = make_event(markers, marker);
  if (!buffer_check(&markers->args, error) || !buffer_check(&markers->scratch, error)) return;
  if (marker->phase == PHASE_INSTANT) {
    builder_instant(builder, markers->track, &event, NULL, error);
  } else if (marker->phase == PHASE_INTERVAL) {
    if (marker->end < marker->start) firefox_warn(markers->context, WARNING_BAD_DURATION);
    builder_slice(builder, markers->track, &event, firefox_duration(marker->start, marker->end),
                  error);
  } else {
    BoundaryKind kind = marker->phase == PHASE_START ? BOUNDARY_BEGIN : BOUNDARY_END;
    builder_slice_boundary(builder, markers->track, &event, kind, error);
  }
}

// The payload's stack index means nothing outside the file, so the stack is stored as a sample.
static void add_cause(Markers *markers, const Marker *marker) {
  const FirefoxContext *context = markers->context;
  const Reading *reading = context->reading;
  if (!markers->causes) markers->causes = reading_metric(reading, "marker_stacks", "count");
  Sample sample = {context->id, marker->start,
                   .stack = firefox_stack(context->stacks, marker->payload.stack)};
  builder_sample(reading->builder, &sample, markers->causes, integer_value(1), reading->error);
}

bool firefox_markers_have_causes(const FirefoxMarkers *markers) {
  ColumnCursor payloads = column_read(&markers->payload);
  bool has_cause = false;
  while (payloads.left && !has_cause) {
    has_cause = firefox_payload(cell_json(column_next(&payloads))).stack != NO_INDEX;
  }
  column_cursor_free(&payloads);
  return has_cause;
}

int64_t firefox_add_markers(const FirefoxContext *context, int64_t first_offset) {
  const Reading *reading = context->reading;
  const FirefoxMarkers *table = &context->thread->markers;
  bool has_phases = !table->time.count || table->phase.count;
  Markers markers = {context,
                     has_phases,
                     .names = column_read(&table->name),
                     .categories = column_read(&table->category),
                     .phases = column_read(&table->phase),
                     .starts = column_read(has_phases ? &table->start_time : &table->time),
                     .ends = column_read(&table->end_time),
                     .payloads = column_read(&table->payload),
                     .offset = first_offset};
  if (markers.starts.left > markers.names.left ||
      (markers.payloads.left && markers.payloads.left != markers.names.left)) {
    firefox_warn(context, WARNING_UNEQUAL_COLUMNS);
  }
  for (Marker marker;
       markers.names.left && builder_check_cancel(reading->builder, reading->error);) {
    if (!next_marker(&markers, &marker)) {
      firefox_warn(context, WARNING_BAD_RECORD);
    } else if (!add_allocation(context, &marker)) {
      add_slice(&markers, &marker);
      if (marker.payload.stack != NO_INDEX) add_cause(&markers, &marker);
    }
  }
  COLUMN_CURSORS_FREE(&markers.names, &markers.categories, &markers.phases, &markers.starts,
                      &markers.ends, &markers.payloads);
  BUFFERS_FREE(&markers.args, &markers.scratch);
  return markers.offset;
}
