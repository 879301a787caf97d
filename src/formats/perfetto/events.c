#include "formats/perfetto/events.h"

#include <inttypes.h>

#include "input/json/number.h"
#include "input/json/scan.h"

void perfetto_events_open(PerfettoEvents *events, PerfettoClocks *clocks, PerfettoTracks *tracks) {
  const Reading *reading = &tracks->file->reading;
  *events = (PerfettoEvents){tracks->file, clocks, tracks, .held = reading_spool(reading)};
  chrome_samples_open(&events->profiles, reading);
}

static Descriptor *descriptor_of(const PerfettoEvents *events, const PerfettoEvent *event) {
  return perfetto_descriptor_at(events->tracks, event->descriptor);
}

static bool is_thread(const Descriptor *descriptor) {
  return descriptor->is_root && descriptor->thread;
}

// Any track but a thread's own may be shared by descriptors of the same name, each of which has its
// own stack of open slices.
static void add_boundary(PerfettoEvents *events, DescriptorId id, const Event *event,
                         BoundaryKind kind) {
  const Reading *reading = &events->file->reading;
  const Descriptor *descriptor = perfetto_descriptor_at(events->tracks, id);
  TrackId track = descriptor->slices;
  if (!track && (kind != BOUNDARY_END || is_thread(descriptor)) &&
      !(track = perfetto_slice_track(events->tracks, id, event->name))) {
    return;
  }
  if (is_thread(descriptor)) {
    builder_slice_boundary(reading->builder, track, event, kind, reading->error);
  } else {
    builder_lane_boundary(reading->builder, track, (MatchKey){{0, id}}, event, kind,
                          reading->error);
  }
}

static void add_end(PerfettoEvents *events, DescriptorId id, int64_t ts, int64_t offset) {
  Event end = {ts, offset, .details = {.thread_ts = NO_TIME, .thread_dur = NO_TIME}};
  add_boundary(events, id, &end, BOUNDARY_END);
}

static void add_complete(PerfettoEvents *events, const PerfettoEvent *decoded) {
  const Reading *reading = &events->file->reading;
  const Event *event = &decoded->event;
  int64_t end;
  if (decoded->dur < 0 || __builtin_add_overflow(event->ts, decoded->dur, &end)) {
    perfetto_warn(events->file, WARNING_BAD_DURATION);
    add_boundary(events, decoded->descriptor, event, BOUNDARY_INSTANT);
  } else if (is_thread(descriptor_of(events, decoded))) {
    TrackId track = perfetto_slice_track(events->tracks, decoded->descriptor, NO_TEXT);
    builder_slice(reading->builder, track, event, decoded->dur, reading->error);
  } else {
    add_boundary(events, decoded->descriptor, event, BOUNDARY_BEGIN);
    add_end(events, decoded->descriptor, end, event->offset + 1);
  }
}

static void add_state(PerfettoEvents *events, const PerfettoEvent *decoded) {
  Descriptor *descriptor = descriptor_of(events, decoded);
  const Event *event = &decoded->event;
  if (descriptor->is_in_state) add_end(events, decoded->descriptor, event->ts, event->offset - 1);
  descriptor->is_in_state = event->name.size;
  if (event->name.size) add_boundary(events, decoded->descriptor, event, BOUNDARY_BEGIN);
}

static void add_scoped_instant(PerfettoEvents *events, const Event *event, ProcessId process) {
  const Reading *reading = &events->file->reading;
  TrackId track =
      topology_track(builder_topology(reading->builder), process ? TRACK_PROCESS : TRACK_GLOBAL,
                     process, 0, reading->error);
  builder_instant(reading->builder, track, event, NULL, reading->error);
}

static MatchId match_id(const PerfettoEvent *event, ProcessId process) {
  MatchId id = {event->id, event->id_scope == ID_GLOBAL ? GLOBAL_SCOPE : process};
  if (event->id_scope == ID_LOCAL) id.key.words[1] ^= process;
  return id;
}

static void add_async(PerfettoEvents *events, const PerfettoEvent *event, BoundaryKind kind) {
  const Reading *reading = &events->file->reading;
  ProcessId process = descriptor_of(events, event)->process;
  if (!process)
    process =
        topology_process(builder_topology(reading->builder), integer_value(0), reading->error);
  builder_async_boundary(reading->builder, process, match_id(event, process), &event->event, kind,
                         reading->error);
}

static void add_flow_point(PerfettoEvents *events, PerfettoEvent *event, FlowRole role) {
  const Reading *reading = &events->file->reading;
  event->event.flow =
      (FlowEvent){match_id(event, descriptor_of(events, event)->process), .role = role};
  TrackId track = perfetto_slice_track(events->tracks, event->descriptor, event->event.name);
  builder_flow_point(reading->builder, track, &event->event, event->phase == PHASE_FLOW_END_AT_NEXT,
                     reading->error);
}

// A profile states its start on the monotonic clock. If the trace has another, the time of the
// event stands in for that.
static void add_profile_event(PerfettoEvents *events, const PerfettoEvent *decoded) {
  ThreadId thread = descriptor_of(events, decoded)->thread;
  Event event = decoded->event;
  if (thread && text_equal(event.name, TEXT("ProfileChunk"))) {
    chrome_add_chunk(&events->profiles, thread, KEY_OF(decoded->id), &event);
  } else if (thread && text_equal(event.name, TEXT("Profile"))) {
    PerfettoTime zero = {0, perfetto_clock(events->clocks, 0, PERFETTO_MONOTONIC)};
    if (perfetto_convert_time(events->clocks, &zero) && zero.ns) event.details.json = NO_TEXT;
    chrome_start_profile(&events->profiles, thread, KEY_OF(decoded->id), &event);
  } else {
    perfetto_warn(events->file, WARNING_UNSUPPORTED_EVENT);
  }
}

static void add_metadata(PerfettoEvents *events, const PerfettoEvent *decoded) {
  const Descriptor *descriptor = descriptor_of(events, decoded);
  const Event *event = &decoded->event;
  PerfettoOwners *owners = events->tracks->owners;
  Text name = json_text(json_member(event->details.json, TEXT("name")), &events->text);
  if (text_equal(event->name, TEXT("thread_name"))) {
    perfetto_name_thread(owners, descriptor->thread, name, NAME_FROM_PROGRAM);
  } else if (text_equal(event->name, TEXT("process_name"))) {
    perfetto_name_process(owners, descriptor->process, name, NAME_FROM_PROGRAM);
  } else if (event->name.size && event->details.json.size) {
    reading_json_metadata(&events->file->reading, event->name, event->details.json);
  }
}

// Each arg is a series of its own, named as in Chrome's JSON.
static void add_counters(PerfettoEvents *events, const PerfettoEvent *decoded) {
  const Reading *reading = &events->file->reading;
  const Event *event = &decoded->event;
  Buffer *name = &events->series;
  name->size = 0;
  buffer_add(name, event->name);
  if (decoded->id.words[0]) buffer_printf(name, " id: 0x%" PRIx64, (uint64_t)decoded->id.words[0]);
  if (name->size) buffer_add_char(name, ' ');
  size_t prefix_size = name->size;
  if (!event->details.json.size) {
    perfetto_warn(events->file, WARNING_BAD_COUNTER);
    return;
  }
  for (JsonItems arg = json_items(event->details.json); json_next_item(&arg);) {
    Value value = json_number(arg.value);
    if (value.type == VALUE_NULL) {
      perfetto_warn(events->file, WARNING_BAD_COUNTER);
      continue;
    }
    name->size = prefix_size;
    buffer_add(name, json_text(arg.key, &events->text));
    buffer_check(name, reading->error);
    TrackId track = topology_track(
        builder_topology(reading->builder), TRACK_COUNTER, descriptor_of(events, decoded)->process,
        perfetto_string(events->file, buffer_text(name)), reading->error);
    builder_counter(reading->builder, track, event->ts, value, reading->error);
  }
}

static void add_placed(PerfettoEvents *events, PerfettoEvent *decoded) {
  const Reading *reading = &events->file->reading;
  const Descriptor *descriptor = descriptor_of(events, decoded);
  Event *event = &decoded->event;
  EventPhase phase = decoded->phase;
  // An operation that is not a thread's may begin on one thread and end on another.
  if (!descriptor->thread || phase > PHASE_COMPLETE)
    event->details.thread_ts = event->details.thread_dur = NO_TIME;
  if (decoded->flow_count && phase < PHASE_FLOW_START) {
    event->flow = *decoded->flows;
    for (size_t i = 1; i < decoded->flow_count; i++) {
      builder_extra_flow(reading->builder, event, &decoded->flows[i], reading->error);
    }
  }
  switch (phase) {
    case PHASE_BEGIN:
      add_boundary(events, decoded->descriptor, event, BOUNDARY_BEGIN);
      break;
    case PHASE_END:
      add_boundary(events, decoded->descriptor, event, BOUNDARY_END);
      break;
    case PHASE_INSTANT:
      add_boundary(events, decoded->descriptor, event, BOUNDARY_INSTANT);
      break;
    case PHASE_STATE:
      add_state(events, decoded);
      break;
    case PHASE_COMPLETE:
      add_complete(events, decoded);
      break;
    case PHASE_PROCESS_INSTANT:
    case PHASE_GLOBAL_INSTANT:
      add_scoped_instant(events, event, phase == PHASE_GLOBAL_INSTANT ? 0 : descriptor->process);
      break;
    case PHASE_ASYNC_BEGIN:
      add_async(events, decoded, BOUNDARY_BEGIN);
      break;
    case PHASE_ASYNC_END:
      add_async(events, decoded, BOUNDARY_END);
      break;
    case PHASE_ASYNC_INSTANT:
      add_async(events, decoded, BOUNDARY_INSTANT);
      break;
    case PHASE_FLOW_START:
      add_flow_point(events, decoded, FLOW_START);
      break;
    case PHASE_FLOW_STEP:
      add_flow_point(events, decoded, FLOW_STEP);
      break;
    case PHASE_FLOW_END:
    case PHASE_FLOW_END_AT_NEXT:
      add_flow_point(events, decoded, FLOW_END);
      break;
    case PHASE_COUNTERS:
      add_counters(events, decoded);
      break;
    case PHASE_V8_PROFILE:
      add_profile_event(events, decoded);
      break;
    case PHASE_METADATA:
      add_metadata(events, decoded);
      break;
  }
}

static void hold(Spool *held, const PerfettoEvent *decoded) {
  const Event *event = &decoded->event;
  const int64_t numbers[] = {
      event->offset,        decoded->phase,           decoded->descriptor,       decoded->time.ns,
      decoded->time.clock,  event->details.thread_ts, event->details.thread_dur, decoded->dur,
      decoded->id.words[0], decoded->id.words[1],     decoded->id_scope};
  for (size_t i = 0; i < COUNT_OF(numbers); i++) spool_put(held, numbers[i]);
  spool_put_text(held, event->name);
  spool_put_text(held, event->category);
  spool_put_text(held,
                 (Text){(const char *)decoded->flows, decoded->flow_count * sizeof(FlowEvent)});
  spool_put_text(held, event->details.json);
}

// Copies the next text, which would not outlast the next read.
static Text copy_text(PerfettoEvents *events, SpoolCursor *held, Buffer *copy) {
  Text text = spool_get_text(held);
  copy->size = 0;
  buffer_add(copy, text);
  return buffer_check(copy, events->file->reading.error) && text.data ? buffer_text(copy) : NO_TEXT;
}

static PerfettoEvent take_held(PerfettoEvents *events, SpoolCursor *held) {
  PerfettoEvent decoded = {0};
  Event *event = &decoded.event;
  event->offset = spool_get(held);
  decoded.phase = (EventPhase)spool_get(held);
  decoded.descriptor = (DescriptorId)spool_get(held);
  decoded.time.ns = spool_get(held);
  decoded.time.clock = (ClockId)spool_get(held);
  event->details.thread_ts = spool_get(held);
  event->details.thread_dur = spool_get(held);
  decoded.dur = spool_get(held);
  decoded.id.words[0] = spool_get(held);
  decoded.id.words[1] = spool_get(held);
  decoded.id_scope = (IdScope)spool_get(held);
  event->name = copy_text(events, held, &events->name);
  event->category = copy_text(events, held, &events->category);
  decoded.flow_count = copy_text(events, held, &events->flows).size / sizeof(FlowEvent);
  decoded.flows = BUFFER_ITEMS(FlowEvent, &events->flows);
  event->details.json = spool_get_text(held);
  return decoded;
}

void perfetto_add_event(PerfettoEvents *events, PerfettoEvent *event) {
  Event *own = &event->event;
  if (!own->name_id) own->name = perfetto_valid_text(events->file, own->name, &events->valid_name);
  if (!own->category_id)
    own->category = perfetto_valid_text(events->file, own->category, &events->valid_category);
  Descriptor *descriptor = descriptor_of(events, event);
  descriptor->holds_events |=
      (event->time.clock && !perfetto_convert_time(events->clocks, &event->time)) ||
      !(descriptor->is_placed || perfetto_place_track(events->tracks, event->descriptor, false));
  if (descriptor->holds_events) {
    hold(&events->held, event);
  } else {
    event->event.ts = event->time.ns;
    add_placed(events, event);
  }
}

void perfetto_events_finish(PerfettoEvents *events) {
  const Reading *reading = &events->file->reading;
  SpoolCursor held = spool_read(&events->held, (SpoolPart){0, spool_position(&events->held)});
  while (spool_has_more(&held)) {
    PerfettoEvent event = take_held(events, &held);
    if (!builder_check_cancel(reading->builder, reading->error)) break;
    events->file->offset = event.event.offset;
    event.event.ts = perfetto_final_time(events->clocks, event.time);
    perfetto_place_track(events->tracks, event.descriptor, true);
    if (event.event.ts != NO_TIME) add_placed(events, &event);
  }
  spool_cursor_free(&held);
  if (buffer_check(&events->text, reading->error)) chrome_samples_finish(&events->profiles);
}

void perfetto_events_free(PerfettoEvents *events) {
  chrome_samples_free(&events->profiles);
  spool_free(&events->held);
  BUFFERS_FREE(&events->name, &events->category, &events->flows, &events->text, &events->series,
               &events->valid_name, &events->valid_category);
}
