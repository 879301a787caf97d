#include "formats/chrome/events.h"

#include <stdio.h>
#include <xxhash.h>

#include "formats/chrome/kineto.h"
#include "formats/chrome/llvm.h"
#include "input/json/number.h"
#include "input/json/scan.h"

enum { UNFINISHED_DUR = -1000 };

// The event that is being translated, with what its handlers need.
typedef struct {
  ChromeEvents *events;
  const ChromeFields *fields;
  Topology *topology;
  Event event;
  int32_t ts_residue;  // as in ChromeTime
} EventContext;

static bool drop(const EventContext *context, WarningKind kind) {
  warnings_add(context->events->reading->warnings, kind, context->event.offset);
  return true;
}

static Text field_text(const EventContext *context, Field field) {
  return json_text(field_value(context->fields, field), &context->events->text);
}

static inline ChromeTime field_time(const EventContext *context, Field field) {
  if (!has_field(context->fields, field)) return (ChromeTime){.ns = NO_TIME};
  ChromeTime time = chrome_time(context->fields->values[field]);
  if (time.ns != NO_TIME) return time;
  time = chrome_time_with_comma(context->fields->values[field]);
  if (time.ns != NO_TIME) {
    warnings_add(context->events->reading->warnings, WARNING_DECIMAL_COMMA, context->event.offset);
  }
  return time;
}

// 7, 7.0 and "7" are one pid. Anything that is not exactly a 64-bit integer stays text.
static Value pid_or_tid(const EventContext *context, Field field, Value absent) {
  Text text = field_text(context, field);
  if (!text.data) return absent;
  Text digits = text;
  if (digits.size > 2 && text_equal(text_after(digits, digits.size - 2), TEXT(".0"))) {
    digits.size -= 2;
  }
  int64_t number;
  return text_to_int64(digits, &number) ? integer_value(number) : text_value(text);
}

static ProcessId find_process(const EventContext *context, Error *error) {
  const ChromeEvents *events = context->events;
  if (events->thread_track &&
      text_equal(field_value(context->fields, FIELD_PID), buffer_text(&events->pid))) {
    return topology_thread_at(context->topology, events->thread)->process;
  }
  return topology_process(context->topology, pid_or_tid(context, FIELD_PID, integer_value(0)),
                          error);
}

static ThreadId find_thread(const EventContext *context, Error *error) {
  ProcessId process = find_process(context, error);
  Value tid = pid_or_tid(context, FIELD_TID, NULL_VALUE);
  if (tid.type == VALUE_NULL) tid = pid_or_tid(context, FIELD_PID, integer_value(0));
  return topology_thread(context->topology, process, tid, error);
}

static inline TrackId thread_track(const EventContext *context, Error *error) {
  ChromeEvents *events = context->events;
  Text pid = field_value(context->fields, FIELD_PID);
  Text tid = field_value(context->fields, FIELD_TID);
  if (events->thread_track && text_equal(tid, buffer_text(&events->tid)) &&
      text_equal(pid, buffer_text(&events->pid))) {
    return events->thread_track;
  }
  events->thread_track = 0;
  events->pid.size = events->tid.size = 0;
  if (!buffer_add(&events->pid, pid) || !buffer_add(&events->tid, tid)) return FAIL_MEMORY(error);
  events->thread = find_thread(context, error);
  return events->thread_track = topology_thread_track(context->topology, events->thread, error);
}

// Decimal, or hexadecimal after "0x".
static bool parse_unsigned(Text text, uint64_t *number) {
  bool is_hex = text_starts_with(text, TEXT("0x")) || text_starts_with(text, TEXT("0X"));
  unsigned base = is_hex ? 16 : 10;
  size_t first = is_hex ? 2 : 0;
  *number = 0;
  for (size_t i = first; i < text.size; i++) {
    unsigned digit = (unsigned)hex_digit(text.data[i]);
    if (digit >= base || __builtin_mul_overflow(*number, base, number) ||
        __builtin_add_overflow(*number, digit, number)) {
      return false;
    }
  }
  return text.size > first;
}

static void add_key_part(Buffer *key, Text part) {
  BUFFER_PUSH(key, part.size);
  buffer_add(key, part);
}

// What, besides the id, two events must share in order to match.
typedef enum { MATCH_BY_ID, MATCH_BY_CATEGORY, MATCH_BY_CATEGORY_AND_NAME } MatchRule;

// False if the event has no id.
static bool match_id(const EventContext *context, MatchRule rule, MatchId *match, Error *error) {
  const ChromeFields *fields = context->fields;
  Text id = rule == MATCH_BY_ID ? field_value(fields, FIELD_BIND_ID) : NO_TEXT;
  if (!id.data) id = field_value(fields, FIELD_ID);
  bool is_plain = id.data;
  if (!id.data) id = json_member(field_value(fields, FIELD_ID2), TEXT("global"));
  bool is_local = !id.data;
  if (is_local) id = json_member(field_value(fields, FIELD_ID2), TEXT("local"));
  match->scope = id.data && (is_plain || is_local) ? find_process(context, error) : GLOBAL_SCOPE;
  id = json_text(id, &context->events->text);
  if (!id.data) return false;

  uint64_t number;
  bool is_number = parse_unsigned(id, &number);
  const uint32_t header[] = {rule, is_local ? match->scope : GLOBAL_SCOPE, is_number};
  Buffer *parts = &context->events->joined;
  parts->size = 0;
  BUFFER_PUSH(parts, header);
  add_key_part(parts, is_number ? KEY_OF(number) : id);
  if (rule != MATCH_BY_ID) {
    add_key_part(parts, field_text(context, FIELD_SCOPE));
    add_key_part(parts, context->event.category);
  }
  if (rule == MATCH_BY_CATEGORY_AND_NAME) add_key_part(parts, context->event.name);
  XXH128_hash_t hash = XXH3_128bits(parts->data, parts->size);
  match->key = (MatchKey){{(int64_t)hash.high64, (int64_t)hash.low64}};
  return true;
}

static bool is_true(const ChromeFields *fields, Field field) {
  Text value = field_value(fields, field);
  return text_equal(value, TEXT("true")) || text_equal(value, TEXT("1"));
}

// With "bind_id", a slice is itself the start or end of a flow.
static void read_own_flow(EventContext *context, Error *error) {
  FlowRole role = (is_true(context->fields, FIELD_FLOW_OUT) ? FLOW_START : 0) |
                  (is_true(context->fields, FIELD_FLOW_IN) ? FLOW_END : 0);
  if (!role) return;
  if (match_id(context, MATCH_BY_ID, &context->event.flow.id, error)) {
    context->event.flow.role = role;
  } else {
    drop(context, WARNING_UNMATCHED_FLOW);
  }
}

static inline bool has_valid_end(int64_t ts, int64_t dur) {
  int64_t end;
  return dur >= 0 && !__builtin_add_overflow(ts, dur, &end);
}

static inline bool add_slice(ChromeEvents *events, const ChromeSlice *slice, Error *error) {
  Builder *builder = events->builder;
  const Event *event = &slice->event;
  Event linked;
  if (slice->correlation_role && !events->correlations.are_dropped) {
    linked = *event;
    event = &linked;
    if (!correlations_add(&events->correlations, builder, slice->track, slice->correlation_role,
                          &linked, error)) {
      return false;
    }
  }
  if (slice->phase != 'X') {
    return builder_slice_boundary(builder, slice->track, event,
                                  slice->phase == 'B' ? BOUNDARY_BEGIN : BOUNDARY_END, error);
  }
  Event total;
  if (llvm_is_total(event)) {
    total = *event;
    total.category = LLVM_TOTAL_CATEGORY;
    event = &total;
  }
  int64_t dur = chrome_duration(slice->ts_residue, slice->dur);
  if (has_valid_end(event->ts, dur)) return builder_slice(builder, slice->track, event, dur, error);
  if (dur == UNFINISHED_DUR)
    return builder_slice_boundary(builder, slice->track, event, BOUNDARY_ENDLESS, error);
  warnings_add(events->reading->warnings, WARNING_BAD_DURATION, event->offset);
  return builder_instant(builder, slice->track, event, NULL, error);
}

static bool note_flow_end(const EventContext *context, TrackId track, Error *error) {
  return correlations_note_flow(&context->events->correlations, context->events->builder, track,
                                error);
}

static bool add_parsed_slice(const EventContext *context, char phase, Error *error) {
  ChromeSlice slice = {context->event, context->ts_residue, field_time(context, FIELD_DUR),
                       thread_track(context, error), .phase = phase};
  if (!slice.track) return false;
  if (phase != 'E') slice.correlation_role = correlation_role(&slice.event);
  if (slice.event.flow.role & FLOW_END && !note_flow_end(context, slice.track, error)) return false;
  chrome_learn_pattern(&context->events->patterns, context->fields, &slice);
  return add_slice(context->events, &slice, error);
}

bool chrome_add_by_pattern(ChromeEvents *events, Window *input, Error *error) {
  const char *end = input->at;
  ChromeSlice *slice = chrome_match_pattern(&events->patterns, &end, &events->name);
  if (!slice || (size_t)(end - input->at) > max_string_size() ||
      zero_times_note(&events->zero_times, slice->event.ts)) {
    return false;
  }
  slice->event.offset = window_offset(input);
  input->at = end;
  add_slice(events, slice, error);
  return true;
}

// PyTorch's "[memory]" instants.
static bool add_memory_event(const EventContext *context, Error *error) {
  enum { CPU = 0, CUDA = 1 };
  ChromeEvents *events = context->events;
  TrackId track = thread_track(context, error);
  Allocation allocation = {.thread = events->thread};
  bool has_bytes = false;
  int64_t type = CPU;
  int64_t device = -1;
  for (JsonItems arg = json_items(context->event.details.json); json_next_item(&arg);) {
    uint64_t address;
    if (text_equal(arg.key, TEXT("\"Bytes\""))) {
      has_bytes = json_scaled_integer(arg.value, 0, &allocation.bytes);
    } else if (text_equal(arg.key, TEXT("\"Device Type\""))) {
      json_scaled_integer(arg.value, 0, &type);
    } else if (text_equal(arg.key, TEXT("\"Device Id\""))) {
      json_scaled_integer(arg.value, 0, &device);
    } else if (text_equal(arg.key, TEXT("\"Addr\"")) &&
               !text_to_int64(arg.value, &allocation.address) &&
               parse_unsigned(json_text(arg.value, &events->text), &address)) {
      allocation.address = (int64_t)address;
    }
  }
  Buffer *heap = &events->joined;
  heap->size = 0;
  buffer_add(heap, type == CPU ? TEXT("cpu") : type == CUDA ? TEXT("cuda") : TEXT("device type "));
  if (type != CPU && type != CUDA) buffer_add_int(heap, type);
  if (type != CPU && device >= 0 && buffer_add_char(heap, ':')) buffer_add_int(heap, device);
  allocation.heap = buffer_text(heap);
  if (!has_bytes) drop(context, WARNING_BAD_ALLOCATION);
  return builder_instant(events->builder, track, &context->event, has_bytes ? &allocation : NULL,
                         error);
}

static bool add_legacy_sample(const EventContext *context, Error *error) {
  const ChromeFields *fields = context->fields;
  LegacySample sample = {.ts = context->event.ts,
                         .offset = context->event.offset,
                         .frame = field_value(fields, FIELD_SF),
                         .weight = field_value(fields, FIELD_WEIGHT)};
  Value tid =
      has_field(fields, FIELD_PID) ? NULL_VALUE : pid_or_tid(context, FIELD_TID, NULL_VALUE);
  if (tid.type == VALUE_INTEGER) {
    sample.tid = tid.integer;
  } else {
    sample.thread = find_thread(context, error);
  }
  chrome_add_legacy_sample(context->events->samples, &sample);
  return !error_occurred(error);
}

// False unless the event holds a whole CPU profile.
static bool add_whole_profile(const EventContext *context, Error *error) {
  return text_equal(context->event.name, TEXT("CpuProfile")) &&
         chrome_add_whole_profile(context->events->samples, find_thread(context, error),
                                  &context->event);
}

static bool add_sample_event(const EventContext *context, Error *error) {
  const Event *event = &context->event;
  bool is_start = text_equal(event->name, TEXT("Profile"));
  if (is_start || text_equal(event->name, TEXT("ProfileChunk"))) {
    ThreadId thread = find_thread(context, error);
    Text id = field_text(context, FIELD_ID);
    (is_start ? chrome_start_profile : chrome_add_chunk)(context->events->samples, thread, id,
                                                         event);
  } else if (has_field(context->fields, FIELD_SF)) {
    add_legacy_sample(context, error);
  } else if (!add_whole_profile(context, error)) {
    drop(context, WARNING_UNSUPPORTED_EVENT);
  }
  return !error_occurred(error);
}

static bool add_instant(const EventContext *context, Error *error) {
  if (text_equal(context->event.name, TEXT("[memory]"))) return add_memory_event(context, error);
  if (add_whole_profile(context, error)) return !error_occurred(error);
  Text scope = field_text(context, FIELD_S);
  TrackId track;
  if (text_equal(scope, TEXT("g"))) {
    track = topology_track(context->topology, TRACK_GLOBAL, 0, 0, error);
  } else if (text_equal(scope, TEXT("p"))) {
    track =
        topology_track(context->topology, TRACK_PROCESS, find_process(context, error), 0, error);
  } else {
    track = thread_track(context, error);
  }
  return builder_instant(context->events->builder, track, &context->event, NULL, error);
}

static bool add_async(const EventContext *context, BoundaryKind kind, MatchRule rule,
                      Error *error) {
  MatchId id;
  if (!match_id(context, rule, &id, error)) return drop(context, WARNING_MISSING_ID);
  ProcessId process = id.scope == GLOBAL_SCOPE ? find_process(context, error) : id.scope;
  return builder_async_boundary(context->events->builder, process, id, &context->event, kind,
                                error);
}

static bool add_flow(EventContext *context, FlowRole role, Error *error) {
  TrackId track = thread_track(context, error);  // first, so that match_id finds the process cached
  if (!match_id(context, MATCH_BY_CATEGORY_AND_NAME, &context->event.flow.id, error)) {
    return drop(context, WARNING_MISSING_ID);
  }
  context->event.flow.role = role;
  context->event.flow.is_launch = kineto_is_launch_flow(&context->event);
  bool takes_next = role == FLOW_END && !text_equal(field_text(context, FIELD_BP), TEXT("e"));
  return (role == FLOW_START || note_flow_end(context, track, error)) &&
         builder_flow_point(context->events->builder, track, &context->event, takes_next, error);
}

// Each arg is a series of its own, named "NAME KEY" or "NAME id: ID KEY" as in Perfetto.
static bool add_counters(const EventContext *context, Error *error) {
  ChromeEvents *events = context->events;
  Text args = context->event.details.json;
  if (!json_is_object(args)) return drop(context, WARNING_BAD_COUNTER);
  ProcessId process = find_process(context, error);
  Buffer *name = &events->joined;
  name->size = 0;
  buffer_add(name, context->event.name);
  Text id = field_text(context, FIELD_ID);
  if (id.size && buffer_add(name, TEXT(" id: "))) buffer_add(name, id);
  if (name->size) buffer_add_char(name, ' ');
  size_t prefix_size = name->size;

  for (JsonItems arg = json_items(args); json_next_item(&arg);) {
    Value value = json_number(arg.value);
    if (value.type == VALUE_NULL && !text_equal(arg.value, TEXT("null"))) {
      drop(context, WARNING_BAD_COUNTER);
      continue;
    }
    name->size = prefix_size;
    buffer_add(name, json_text(arg.key, &events->text));
    StringId name_id = dictionary_string(context->topology->dictionary, buffer_text(name), error);
    TrackId track = topology_track(context->topology, TRACK_COUNTER, process, name_id, error);
    if (!builder_counter(events->builder, track, context->event.ts, value, error)) return false;
  }
  return true;
}

bool chrome_add_metadata(ChromeEvents *events, Text key, Text value) {
  Source *source = builder_source(events->builder);
  int64_t number;
  if (text_equal(key, TEXT("baseTimeNanoseconds")) && json_scaled_integer(value, 0, &number)) {
    source->clock_base = number;
  } else if (text_equal(key, TEXT("distributedInfo")) &&
             json_scaled_integer(json_member(value, TEXT("rank")), 0, &number)) {
    snprintf(source->label, sizeof source->label, "rank %lld", (long long)number);
  }
  return reading_json_metadata(events->reading, key, value);
}

static bool add_metadata_event(const EventContext *context, Error *error) {
  static const struct {
    const char *event;
    const char *arg;
    bool of_thread;
    enum { NAME, LABELS, SORT_INDEX } property;
  } KNOWN[] = {
      {"process_name", "name", false, NAME},
      {"process_labels", "labels", false, LABELS},
      {"process_sort_index", "sort_index", false, SORT_INDEX},
      {"thread_name", "name", true, NAME},
      {"thread_sort_index", "sort_index", true, SORT_INDEX},
  };
  Topology *topology = context->topology;
  Text args = context->event.details.json;
  for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
    if (!text_equal(context->event.name, text_of(KNOWN[i].event))) continue;
    Text value = json_member(args, text_of(KNOWN[i].arg));
    if (!value.data) break;
    uint32_t id = KNOWN[i].of_thread ? find_thread(context, error) : find_process(context, error);
    if (!id) return false;
    ProcessOrThread *owner =
        KNOWN[i].of_thread ? topology_thread_at(topology, id) : topology_process_at(topology, id);
    if (KNOWN[i].property == SORT_INDEX) {
      owner->sort_index = json_number(value);
    } else {
      *(KNOWN[i].property == NAME ? &owner->name : &owner->labels) =
          dictionary_string(topology->dictionary, json_text(value, &context->events->text), error);
    }
    return !error_occurred(error);
  }
  return chrome_add_metadata(context->events, context->event.name, args);
}

static bool add_timed_event(EventContext *context, char phase, Error *error) {
  switch (phase) {
    case 'X':
    case 'B':
    case 'E':
      return add_parsed_slice(context, phase, error);
    case 'i':
    case 'I':
    case 'R':
      return add_instant(context, error);
    case 'C':
      return add_counters(context, error);
    case 'P':
      return add_sample_event(context, error);
    case 'b':
      return add_async(context, BOUNDARY_BEGIN, MATCH_BY_CATEGORY, error);
    case 'e':
      return add_async(context, BOUNDARY_END, MATCH_BY_CATEGORY, error);
    case 'n':
      return add_async(context, BOUNDARY_INSTANT, MATCH_BY_CATEGORY, error);
    case 'S':
      return add_async(context, BOUNDARY_BEGIN, MATCH_BY_CATEGORY_AND_NAME, error);
    case 'F':
      return add_async(context, BOUNDARY_END, MATCH_BY_CATEGORY_AND_NAME, error);
    case 'T':
    case 'p':
      return add_async(context, BOUNDARY_INSTANT, MATCH_BY_CATEGORY_AND_NAME, error);
    case 's':
      return add_flow(context, FLOW_START, error);
    case 't':
      return add_flow(context, FLOW_STEP, error);
    case 'f':
      return add_flow(context, FLOW_END, error);
    default:
      return drop(context, WARNING_UNSUPPORTED_EVENT);
  }
}

static bool holds_back(const EventContext *context, char phase, Error *error) {
  const ChromeFields *fields = context->fields;
  if (!zero_times_hold(&context->events->zero_times, &context->event, phase,
                       field_time(context, FIELD_DUR).ns, fields->object)) {
    return false;
  }
  thread_track(context, error);  // so that tracks are numbered in file order
  return true;
}

bool chrome_add_event(ChromeEvents *events, const ChromeFields *fields, int64_t offset,
                      Error *error) {
  EventContext context = {
      .events = events,
      .fields = fields,
      .topology = builder_topology(events->builder),
      .event = {.offset = offset,
                .name = json_text(field_value(fields, FIELD_NAME), &events->name),
                .category = json_text(field_value(fields, FIELD_CAT), &events->category)}};
  ChromeTime ts = field_time(&context, FIELD_TS);
  context.event.ts = ts.ns;
  context.ts_residue = ts.residue;
  context.event.details =
      (Details){chrome_args(field_value(fields, FIELD_ARGS)), field_time(&context, FIELD_TTS).ns,
                field_time(&context, FIELD_TDUR).ns};
  Text phase = fields->values[FIELD_PH];
  if (phase.size != sizeof "\"X\"" - 1)
    phase = field_text(&context, FIELD_PH);
  else if (json_is_string(phase))
    phase = (Text){phase.data + 1, 1};
  if (phase.size != 1) return drop(&context, WARNING_UNSUPPORTED_EVENT);
  if (*phase.data == 'M') return add_metadata_event(&context, error);
  if (context.event.ts == NO_TIME) return drop(&context, WARNING_BAD_TIMESTAMP);
  char letter = *phase.data;
  if (zero_times_note(&events->zero_times, ts.ns) && holds_back(&context, letter, error)) {
    return !error_occurred(error);
  }
  if (has_field(fields, FIELD_FLOW_IN) || has_field(fields, FIELD_FLOW_OUT)) {
    read_own_flow(&context, error);
  }
  return add_timed_event(&context, letter, error);
}

bool chrome_add_sample(ChromeEvents *events, const ChromeFields *fields, int64_t offset,
                       Error *error) {
  EventContext context = {events, fields, builder_topology(events->builder),
                          .event = {.offset = offset}};
  context.event.ts = field_time(&context, FIELD_TS).ns;
  if (context.event.ts == NO_TIME) return drop(&context, WARNING_BAD_TIMESTAMP);
  return add_legacy_sample(&context, error);
}

static bool add_held_events(ChromeEvents *events, Error *error) {
  bool are_lost = zero_times_are_lost(&events->zero_times, builder_last_ts(events->builder));
  KeyGuesses guesses = {0};
  ChromeFields fields;
  SpoolCursor held = zero_times_close(&events->zero_times);
  while (spool_has_more(&held) && builder_check_cancel(events->builder, error)) {
    int64_t offset = spool_get(&held);
    Text json = spool_get_text(&held);
    if (are_lost) {
      warnings_add(events->reading->warnings, WARNING_LOST_TIMESTAMP, offset);
    } else if (json.data && chrome_split_fields(json.data, &guesses, &fields)) {
      chrome_add_event(events, &fields, offset, error);
    }
  }
  json_shapes_free(&guesses.args);
  spool_cursor_free(&held);
  return !error_occurred(error);
}

bool chrome_events_finish(ChromeEvents *events, Error *error) {
  return add_held_events(events, error) && buffer_check(&events->name, error) &&
         buffer_check(&events->category, error) && buffer_check(&events->text, error) &&
         buffer_check(&events->joined, error);
}

void chrome_events_free(ChromeEvents *events) {
  spool_free(&events->zero_times.held);
  correlations_free(&events->correlations);
  BUFFERS_FREE(&events->pid, &events->tid, &events->name, &events->category, &events->text,
               &events->joined);
}
