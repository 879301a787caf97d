#include "formats/jfr/events.h"

#include <math.h>

#include "base/limits.h"
#include "formats/jfr/args.h"
#include "formats/jfr/stacks.h"

typedef enum {
  AS_SLICE,
  AS_JVM_INFORMATION,  // also a slice
  AS_COUNTERS,         // also a slice
  AS_SAMPLE,
  AS_ALLOCATION_SAMPLE,
  AS_TLAB_ALLOCATION,
  AS_MALLOC,
  AS_FREE,
} Treatment;

typedef struct {
  const char *type;
  Treatment treatment;
  const char *fields[3];  // a sample's count if it is not 1, an allocation's bytes, or the counters
  const char *metric;     // of a sample
} Rule;

// Any other type of event becomes a slice. Those that start with "profiler." are async-profiler's.
static const Rule RULES[] = {
    {"jdk.ExecutionSample", AS_SAMPLE, .metric = "samples"},
    {"jdk.NativeMethodSample", AS_SAMPLE, .metric = "native_samples"},
    {"jdk.CPUTimeSample", AS_SAMPLE, .metric = "cpu_samples"},
    {"profiler.WallClockSample", AS_SAMPLE, {"samples"}, "wall_samples"},
    {"jdk.ObjectAllocationSample", AS_ALLOCATION_SAMPLE, .fields = {"weight"}},
    {"jdk.ObjectAllocationInNewTLAB", AS_TLAB_ALLOCATION, .fields = {"tlabSize"}},
    {"jdk.ObjectAllocationOutsideTLAB", AS_TLAB_ALLOCATION, .fields = {"allocationSize"}},
    {"profiler.Malloc", AS_MALLOC, .fields = {"size"}},
    {"profiler.Free", .treatment = AS_FREE},
    {"jdk.JVMInformation", .treatment = AS_JVM_INFORMATION},
    {"jdk.CPULoad", AS_COUNTERS, .fields = {"jvmUser", "jvmSystem", "machineTotal"}},
    {"jdk.GCHeapSummary", AS_COUNTERS, .fields = {"heapUsed"}},
    {"jdk.ResidentSetSize", AS_COUNTERS, .fields = {"size"}},
};

static const Rule SLICE_RULE = {.treatment = AS_SLICE};

// What is worked out once for each type of event.
typedef struct {
  const Rule *rule;
  MetricId counted;  // both 0 until they are needed
  MetricId timed;
} Plan;

typedef struct {
  const Reading *reading;
  JfrRecording *recording;
  JfrDecoder *decoder;
  JfrStacks stacks;
  Buffer plans;   // Plan, by the number of the type
  Buffer values;  // JfrValue: the current event's fields, but for those in its JfrEvent
  Buffer args;
  Buffer scratch;
} Replay;

typedef struct {
  JfrValue whole;
  Plan *plan;
  int64_t ts;
  int64_t dur;
  JfrValue thread;
  JfrValue stack;
} JfrEvent;

static bool make_plans(Replay *replay) {
  const JfrTypes *types = replay->decoder->types;
  for (size_t number = 0; number < jfr_type_count(types); number++) {
    Text name = BUFFER_ITEMS(JfrType, &types->types)[number].name;
    Plan plan = {.rule = &SLICE_RULE};
    for (size_t i = 0; i < COUNT_OF(RULES); i++) {
      if (text_equal(name, text_of(RULES[i].type))) plan.rule = &RULES[i];
    }
    BUFFER_PUSH(&replay->plans, plan);
  }
  return buffer_check(&replay->plans, replay->reading->error);
}

// Returns false if the chunk has no such type of event.
static bool open_event(Replay *replay, const JfrScan *scan, JfrEvent *event) {
  const JfrType *type = jfr_find_type(replay->decoder->types, scan->type_id);
  if (!type || !type->is_event) return false;
  replay->decoder->offset = scan->offset;
  event->whole = (JfrValue){.type = type, .bytes = scan->fields};
  event->plan = BUFFER_ITEMS(Plan, &replay->plans) + type->number;
  return true;
}

// Finds what bears on the chunk's other events, wherever in it that is.
static void survey(Replay *replay) {
  JfrScan scan = jfr_scan_start(replay->decoder->chunk);
  for (JfrEvent event; jfr_scan_next(&scan);) {
    if (!open_event(replay, &scan, &event)) continue;
    Treatment treatment = event.plan->rule->treatment;
    if (treatment == AS_ALLOCATION_SAMPLE) replay->recording->has_allocation_samples = true;
    if (treatment == AS_JVM_INFORMATION)
      jfr_set_process(&replay->recording->threads, replay->decoder, &event.whole);
  }
  jfr_scan_stop(&scan);
}

// Returns false if a field is damaged, or the time is out of range.
static bool decode_event(Replay *replay, JfrEvent *event) {
  const JfrDecoder *decoder = replay->decoder;
  const JfrType *type = event->whole.type;
  JfrCursor cursor = jfr_cursor(event->whole.bytes);
  int64_t start = 0;
  int64_t duration = 0;
  event->thread = event->stack = (JfrValue){0};
  replay->values.size = 0;
  for (size_t i = 0; i < type->field_count && !cursor.failed; i++) {
    const JfrField *field = &type->fields[i];
    JfrValue value = jfr_take_field(decoder, field, &cursor);
    // The JDK too knows the times by their places.
    if (i == 0) {
      start = jfr_integer(&value);
    } else if (i == 1 && text_equal(field->name, TEXT("duration"))) {
      duration = jfr_integer(&value);
    } else if (text_equal(field->name, TEXT("eventThread")) ||
               text_equal(field->name, TEXT("sampledThread"))) {
      event->thread = value;
    } else if (text_equal(field->name, TEXT("stackTrace"))) {
      event->stack = value;
    } else {
      BUFFER_PUSH(&replay->values, value);
    }
  }
  event->ts = jfr_time(decoder, start);
  if (cursor.failed || event->ts == NO_TIME) return false;
  event->dur = jfr_span(decoder, duration);
  int64_t end;
  if (event->dur < 0 || __builtin_add_overflow(event->ts, event->dur, &end)) {
    jfr_warn(decoder, WARNING_BAD_DURATION);
    event->dur = 0;
  }
  return true;
}

// One of `values`, or null.
static const JfrValue *field_named(const Replay *replay, Text name) {
  static const JfrValue NONE = {0};
  const JfrValue *values = BUFFER_ITEMS(JfrValue, &replay->values);
  for (size_t i = 0; i < BUFFER_COUNT(JfrValue, &replay->values); i++) {
    if (text_equal(values[i].field->name, name)) return &values[i];
  }
  return &NONE;
}

// The first of the rule's fields.
static int64_t amount_of(const Replay *replay, const JfrEvent *event) {
  const char *field = event->plan->rule->fields[0];
  return field ? jfr_integer(field_named(replay, text_of(field))) : 1;
}

static Sample sample_of(Replay *replay, const JfrEvent *event) {
  return (Sample){jfr_thread(&replay->recording->threads, replay->decoder, &event->thread),
                  event->ts, .stack = jfr_stack(&replay->stacks, &event->stack)};
}

static void charge(Replay *replay, const Sample *sample, MetricId metric, int64_t value) {
  const Reading *reading = replay->reading;
  builder_sample(reading->builder, sample, metric, integer_value(value), reading->error);
}

static void begin_args(Replay *replay, JsonWriter *json) {
  replay->args.size = 0;
  *json = json_writer(&replay->args);
  json_begin_object(json, NULL);
}

// Returns empty text, with a warning, if the args are too large.
static Text end_args(Replay *replay, JsonWriter *json) {
  json_end_object(json);
  Error *error = replay->reading->error;
  if (!buffer_check(&replay->args, error) || !buffer_check(&replay->scratch, error)) return NO_TEXT;
  if (replay->args.size <= max_string_size()) return buffer_text(&replay->args);
  jfr_warn(replay->decoder, WARNING_TOO_LARGE);
  return NO_TEXT;
}

static DetailsId state_label(Replay *replay) {
  const JfrValue *state = field_named(replay, TEXT("state"));
  if (!jfr_is(state, JFR_STRUCT) || !state->constant) return 0;
  DetailsId *id = jfr_cached_id(replay->decoder, state);
  if (*id) return *id;
  JsonWriter json;
  begin_args(replay, &json);
  jfr_put_arg(replay->decoder, state, &json, &replay->scratch);
  Text labels = end_args(replay, &json);
  return *id = labels.size
                   ? builder_labels(replay->reading->builder, labels, replay->reading->error)
                   : 0;
}

static void add_sample(Replay *replay, const JfrEvent *event) {
  Plan *plan = event->plan;
  if (!plan->counted) plan->counted = reading_metric(replay->reading, plan->rule->metric, "count");
  Sample sample = sample_of(replay, event);
  sample.labels = state_label(replay);
  charge(replay, &sample, plan->counted, amount_of(replay, event));
  Value period = jfr_number(replay->decoder, field_named(replay, TEXT("samplingPeriod")));
  if (period.type != VALUE_INTEGER) return;
  if (!plan->timed) plan->timed = reading_metric(replay->reading, "cpu_time", "ns");
  charge(replay, &sample, plan->timed, period.integer);
}

// The heap is the object's class, which lets users filter and group by that.
static Text heap_of(Replay *replay) {
  Text name = jfr_name(replay->decoder, field_named(replay, TEXT("objectClass")));
  return name.data ? name : TEXT("(unknown)");
}

static void add_allocation(Replay *replay, const JfrEvent *event) {
  const Reading *reading = replay->reading;
  Plan *plan = event->plan;
  Treatment treatment = plan->rule->treatment;
  Sample sample = sample_of(replay, event);
  Allocation allocation = {sample.thread, .bytes = amount_of(replay, event)};
  if (allocation.bytes < 0) {
    jfr_warn(replay->decoder, WARNING_BAD_RECORD);
    return;
  }
  // Both kinds of event stand for the same bytes, so only one of them can be the allocations.
  if (treatment == AS_TLAB_ALLOCATION && replay->recording->has_allocation_samples) {
    if (!plan->counted) plan->counted = reading_metric(reading, "tlab_bytes", "bytes");
    charge(replay, &sample, plan->counted, allocation.bytes);
    return;
  }
  if (treatment == AS_MALLOC || treatment == AS_FREE) {
    allocation.heap = TEXT("malloc");
    allocation.address = jfr_integer(field_named(replay, TEXT("address")));
    if (treatment == AS_FREE) allocation.bytes = FREE_OF_UNKNOWN_SIZE;
    if (!allocation.address) return;  // a malloc that failed, or free(NULL)
  } else {
    allocation.heap = heap_of(replay);
  }
  if (!plan->counted) plan->counted = reading_metric(reading, "alloc_bytes", "bytes");
  builder_allocation(reading->builder, sample.ts, sample.stack, &allocation, reading->error);
}

// The type's name followed by more, valid until `scratch` is used again.
static Text name_with(Replay *replay, const JfrEvent *event, const char *separator,
                      const char *suffix) {
  replay->scratch.size = 0;
  buffer_add(&replay->scratch, event->whole.type->name);
  buffer_printf(&replay->scratch, "%s%s", separator, suffix);
  return buffer_text(&replay->scratch);
}

static TrackId process_track(Replay *replay, TrackKind kind, Text name) {
  Topology *topology = builder_topology(replay->reading->builder);
  Error *error = replay->reading->error;
  return topology_track(topology, kind, jfr_process(&replay->recording->threads, replay->decoder),
                        dictionary_string(topology->dictionary, name, error), error);
}

static void add_counters(Replay *replay, const JfrEvent *event) {
  const Reading *reading = replay->reading;
  const Rule *rule = event->plan->rule;
  for (size_t i = 0; i < COUNT_OF(rule->fields) && rule->fields[i]; i++) {
    Value value = jfr_number(replay->decoder, field_named(replay, text_of(rule->fields[i])));
    if (value.type == VALUE_NULL || !isfinite(number_as_real(value))) continue;
    TrackId track =
        process_track(replay, TRACK_COUNTER, name_with(replay, event, " ", rule->fields[i]));
    builder_counter(reading->builder, track, event->ts, value, reading->error);
  }
}

// A slice's stack is made of the slices around it. So the code that caused it gets a sample, in a
// metric for its type: the duration, or a count for an instant.
static void charge_cause(Replay *replay, const JfrEvent *event) {
  Sample sample = sample_of(replay, event);
  MetricId *metric = event->dur ? &event->plan->timed : &event->plan->counted;
  if (!*metric) {
    Text name = event->dur ? event->whole.type->name : name_with(replay, event, "/", "count");
    *metric = metrics_add(builder_metrics(replay->reading->builder), name,
                          event->dur ? TEXT("ns") : TEXT("count"), replay->reading->error);
  }
  charge(replay, &sample, *metric, event->dur ? event->dur : 1);
}

static Text make_args(Replay *replay) {
  size_t count = BUFFER_COUNT(JfrValue, &replay->values);
  if (!count) return NO_TEXT;
  JsonWriter json;
  begin_args(replay, &json);
  for (size_t i = 0; i < count; i++)
    jfr_put_arg(replay->decoder, BUFFER_ITEMS(JfrValue, &replay->values) + i, &json,
                &replay->scratch);
  return end_args(replay, &json);
}

static void add_slice(Replay *replay, const JfrEvent *event) {
  const Reading *reading = replay->reading;
  const JfrType *type = event->whole.type;
  Event slice = {event->ts, replay->decoder->offset, type->name,
                 interner_key(&replay->decoder->types->categories, type->category),
                 .details = {make_args(replay), NO_TIME, NO_TIME}};
  TrackId track;
  if (event->thread.key) {
    ThreadId thread = jfr_thread(&replay->recording->threads, replay->decoder, &event->thread);
    track = topology_thread_track(builder_topology(reading->builder), thread, reading->error);
  } else {
    track = process_track(replay, TRACK_PROCESS, slice.category);
  }
  if (event->dur) {
    builder_slice(reading->builder, track, &slice, event->dur, reading->error);
  } else {
    builder_instant(reading->builder, track, &slice, NULL, reading->error);
  }
  if (event->stack.key) charge_cause(replay, event);
}

static void add_event(Replay *replay, const JfrEvent *event) {
  Treatment treatment = event->plan->rule->treatment;
  if (treatment == AS_COUNTERS) add_counters(replay, event);
  if (treatment < AS_SAMPLE) {
    add_slice(replay, event);
  } else if (treatment == AS_SAMPLE) {
    add_sample(replay, event);
  } else {
    add_allocation(replay, event);
  }
}

void jfr_read_events(JfrRecording *recording, JfrDecoder *decoder) {
  const Reading *reading = decoder->reading;
  Replay replay = {reading, recording, decoder, .stacks = {.decoder = decoder}};
  if (!error_occurred(reading->error) && make_plans(&replay)) survey(&replay);
  JfrScan scan = jfr_scan_start(decoder->chunk);
  while (builder_check_cancel(reading->builder, reading->error) && jfr_scan_next(&scan)) {
    JfrEvent event;
    if (!open_event(&replay, &scan, &event) || !decode_event(&replay, &event)) {
      warnings_add(reading->warnings, WARNING_BAD_RECORD, scan.offset);
    } else if (buffer_check(&replay.values, reading->error)) {
      add_event(&replay, &event);
    }
  }
  jfr_scan_stop(&scan);
  buffer_check(&replay.scratch, reading->error);
  jfr_stacks_free(&replay.stacks);
  BUFFERS_FREE(&replay.plans, &replay.values, &replay.args, &replay.scratch);
}
