#include "formats/perfetto/samples.h"

#include "formats/perfetto/legacy.h"

enum { DEFAULTS_PERF_SAMPLE = 12, DEFAULTS_STACK_SAMPLE = 100 };

// PerfSample and its defaults.
enum {
  PERF_CPU = 1,
  PERF_PID = 2,
  PERF_TID = 3,
  PERF_CALLSTACK = 4,
  PERF_COUNT = 6,
  PERF_FOLLOWER_COUNTS = 7,
  PERF_UNWIND_ERROR = 16,
  PERF_RECORDS_LOST = 17,
  PERF_SKIP_REASON = 18,
  PERF_PRODUCER_EVENT = 19,
};
enum { PERF_TIMEBASE = 1, PERF_FOLLOWER = 4 };
enum { UNWIND_ERROR_NONE = 1, SKIPPED_OUT_OF_SCOPE = 4 };

// Where a Timebase and a FollowerEvent say what they count.
typedef struct {
  uint32_t name;
  uint32_t counter;
  uint32_t tracepoint;
} PerfEventFields;

static const PerfEventFields TIMEBASE_FIELDS = {.name = 10, .counter = 4, .tracepoint = 3};
static const PerfEventFields FOLLOWER_FIELDS = {.name = 4, .counter = 1, .tracepoint = 2};
enum { TRACEPOINT_NAME = 1, TIMEBASE_RAW_EVENT = 5 };

enum { PROFILE_CALLSTACKS = 1, PROFILE_TIME_DELTAS = 2 };

// StackSample and its parts. An iid follows the field that it stands in for.
enum {
  SAMPLE_TASK = 1,
  SAMPLE_CALLSTACK = 5,
  SAMPLE_UNWIND_ERROR = 7,
  SAMPLE_COUNTER = 9,
  SAMPLE_WEIGHT = 11,
  SAMPLE_FOLLOWER_WEIGHTS = 14,
};
enum { SAMPLE_DEFAULT_SOURCE = 1, SAMPLE_DEFAULT_COUNTER = 2 };
enum { TASK_PID = 2, TASK_TID = 3 };
enum { WEIGHT_NAME = 2, WEIGHT_UNIT = 3, WEIGHT_UNIT_NAME = 4, WEIGHT_MULTIPLIER = 5 };
enum { UNIT_NANOSECONDS = 1, UNIT_BYTES = 4 };

typedef struct {
  ThreadId thread;
  PerfettoTime time;
  CallstackId callstack;
  MetricId counted;
  MetricId weighed;  // or 0
  int64_t weight;
} HeldSample;

static PerfettoFile *file_of(const PerfettoSamples *samples) { return samples->callstacks->file; }

// Samples of different profilers or events do not add up, so each source has its own metric.
static MetricId count_metric(PerfettoSamples *samples, Text source) {
  const Reading *reading = &file_of(samples)->reading;
  StringId id = perfetto_string(file_of(samples), source);
  if (!samples->first_source) samples->first_source = id;
  if (id == samples->first_source) return reading_metric(reading, "samples", "count");
  Buffer *name = &samples->text;
  name->size = 0;
  buffer_add(name, perfetto_text(file_of(samples), id));
  buffer_add(name, TEXT("_samples"));
  buffer_check(name, reading->error);
  return metrics_add(builder_metrics(reading->builder), buffer_text(name), TEXT("count"),
                     reading->error);
}

static void hold(PerfettoSamples *samples, HeldSample sample) {
  perfetto_convert_time(samples->counters->clocks, &sample.time);
  const int64_t numbers[] = {file_of(samples)->offset, sample.thread,    sample.time.ns,
                             sample.time.clock,        sample.callstack, sample.counted,
                             sample.weighed,           sample.weight};
  for (size_t i = 0; i < COUNT_OF(numbers); i++) spool_put(&samples->held, numbers[i]);
}

static bool has_time(const PerfettoSamples *samples, PerfettoTime time) {
  if (time.ns == NO_TIME) perfetto_warn(file_of(samples), WARNING_BAD_TIMESTAMP);
  return time.ns != NO_TIME;
}

// As perf names it.
static Text perf_event_name(Text event, const PerfEventFields *fields) {
  static const char *const COUNTERS[] = {"cpu-clock",
                                         "cpu-clock",
                                         "page-faults",
                                         "task-clock",
                                         "context-switches",
                                         "cpu-migrations",
                                         "minor-faults",
                                         "major-faults",
                                         "alignment-faults",
                                         "emulation-faults",
                                         "cycles",
                                         "instructions",
                                         "cache-references",
                                         "cache-misses",
                                         "branch-instructions",
                                         "branch-misses",
                                         "bus-cycles",
                                         "stalled-cycles-frontend",
                                         "stalled-cycles-backend",
                                         "ref-cycles",
                                         "dummy"};
  Text name = protobuf_bytes(event, fields->name);
  if (!name.size) name = protobuf_bytes(protobuf_bytes(event, fields->tracepoint), TRACEPOINT_NAME);
  if (name.size) return name;
  uint64_t counter = protobuf_integer(event, fields->counter);
  bool is_default = fields == &TIMEBASE_FIELDS && !protobuf_bytes(event, TIMEBASE_RAW_EVENT).data;
  return counter < COUNT_OF(COUNTERS) && (counter || is_default) ? text_of(COUNTERS[counter])
                                                                 : TEXT("raw");
}

// A count runs on for its CPU, whatever process is there, so it is a counter and no weight.
static void add_perf_count(PerfettoSamples *samples, const Sequence *sequence, PerfettoTime time,
                           Text event, uint64_t cpu, uint64_t count) {
  const Reading *reading = &file_of(samples)->reading;
  Buffer *name = &samples->text;
  name->size = 0;
  buffer_add(name, event);
  buffer_add(name, TEXT(" on CPU "));
  buffer_add_int(name, (uint32_t)cpu);
  if (!buffer_check(name, reading->error)) return;
  Track track = {TRACK_COUNTER, .name = perfetto_string(file_of(samples), buffer_text(name))};
  TrackId id =
      topology_keyed_track(builder_topology(reading->builder), track, sequence->id, reading->error);
  perfetto_add_track_value(samples->counters, id, time, (int64_t)count);
}

void perfetto_read_perf_sample(PerfettoSamples *samples, const Sequence *sequence,
                               PerfettoTime time, Text message) {
  PerfettoFile *file = file_of(samples);
  uint64_t fields[PERF_SKIP_REASON + 1];
  if (!protobuf_integers(message, fields, COUNT_OF(fields))) {
    perfetto_warn(file, WARNING_BAD_RECORD);
    return;
  }
  if (fields[PERF_RECORDS_LOST]) perfetto_warn(file, WARNING_LOST_PACKETS);
  if (fields[PERF_RECORDS_LOST] || protobuf_bytes(message, PERF_PRODUCER_EVENT).data ||
      !has_time(samples, time))
    return;

  Text defaults = protobuf_bytes(buffer_text(&sequence->defaults), DEFAULTS_PERF_SAMPLE);
  Text event = perf_event_name(protobuf_bytes(defaults, PERF_TIMEBASE), &TIMEBASE_FIELDS);
  if (fields[PERF_COUNT])
    add_perf_count(samples, sequence, time, event, fields[PERF_CPU], fields[PERF_COUNT]);
  ProtobufVarints counts = {message, .number = PERF_FOLLOWER_COUNTS};
  uint64_t count;
  for (Text follower; protobuf_next_bytes(&defaults, PERF_FOLLOWER, &follower) &&
                      protobuf_next_element(&counts, &count);) {
    add_perf_count(samples, sequence, time, perf_event_name(follower, &FOLLOWER_FIELDS),
                   fields[PERF_CPU], count);
  }
  if (fields[PERF_SKIP_REASON] == SKIPPED_OUT_OF_SCOPE) return;

  if (fields[PERF_UNWIND_ERROR] > UNWIND_ERROR_NONE || fields[PERF_SKIP_REASON])
    perfetto_warn(file, WARNING_CUT_STACK);
  HeldSample sample = {.time = time, .counted = count_metric(samples, event)};
  sample.thread = perfetto_thread(samples->counters->tracks->owners, (uint32_t)fields[PERF_PID],
                                  (uint32_t)fields[PERF_TID]);
  ProtobufField iid;
  if (protobuf_find(message, PERF_CALLSTACK, WIRE_VARINT, &iid))
    sample.callstack = perfetto_callstack_in(samples->callstacks, sequence, &iid);
  hold(samples, sample);
}

void perfetto_read_streaming_profile(PerfettoSamples *samples, Sequence *sequence, Text message) {
  ProtobufVarints callstacks = {message, .number = PROFILE_CALLSTACKS};
  ProtobufVarints deltas = {message, .number = PROFILE_TIME_DELTAS};
  if (!sequence->has_references) {
    perfetto_warn(file_of(samples), WARNING_LOST_STATE);
    return;
  }
  ClockId clock = perfetto_clock(samples->counters->clocks, 0, PERFETTO_MONOTONIC);
  ProtobufField iid = {.type = WIRE_VARINT};
  for (uint64_t delta; protobuf_next_element(&deltas, &delta);) {
    sequence->time_us = saturating_add(sequence->time_us, (int64_t)delta);
    PerfettoTime time = {nanoseconds_of_us(sequence->time_us), clock};
    if (!protobuf_next_element(&callstacks, &iid.integer) || !has_time(samples, time)) continue;
    hold(samples, (HeldSample){sequence->thread, time,
                               perfetto_callstack_in(samples->callstacks, sequence, &iid),
                               .counted = count_metric(samples, TEXT("chrome"))});
  }
  if (protobuf_next_element(&callstacks, &iid.integer))
    perfetto_warn(file_of(samples), WARNING_UNEQUAL_COLUMNS);
}

// Finds the field `number`, or the iid that stands in for it.
static bool find_either(Text sample, uint32_t number, ProtobufField *field) {
  return protobuf_find(sample, number, WIRE_BYTES, field) ||
         protobuf_find(sample, number + 1, WIRE_VARINT, field);
}

static Text part_of(const PerfettoSamples *samples, const Sequence *sequence, Text sample,
                    uint32_t number, InternedKind kind) {
  ProtobufField field;
  if (!find_either(sample, number, &field)) return NO_TEXT;
  if (field.type == WIRE_BYTES) return field.bytes;
  const Interned *entry = perfetto_interned(sequence, kind, field.integer);
  if (!entry) perfetto_warn(file_of(samples), WARNING_MISSING_STRING);
  return entry ? perfetto_interned_bytes(sequence, entry) : NO_TEXT;
}

static void weigh(const PerfettoFile *file, HeldSample *sample, Text counter, uint64_t weight) {
  Text name = protobuf_bytes(counter, WEIGHT_NAME);
  Text unit = protobuf_bytes(counter, WEIGHT_UNIT_NAME);
  uint64_t known = protobuf_integer(counter, WEIGHT_UNIT);
  if (!unit.size)
    unit = text_of(known == UNIT_NANOSECONDS ? "ns" : known == UNIT_BYTES ? "bytes" : "count");
  if (!name.size || text_equal(name, TEXT("samples"))) name = TEXT("weight");
  Buffer valid_name = {0}, valid_unit = {0};
  sample->weighed = metrics_add(builder_metrics(file->reading.builder),
                                perfetto_valid_text(file, name, &valid_name),
                                perfetto_valid_text(file, unit, &valid_unit), file->reading.error);
  BUFFERS_FREE(&valid_name, &valid_unit);
  sample->weight = saturating_multiply(
      (int64_t)weight, max_int64((int64_t)protobuf_integer(counter, WEIGHT_MULTIPLIER), 1));
}

void perfetto_read_stack_sample(PerfettoSamples *samples, const Sequence *sequence,
                                PerfettoTime time, Text message) {
  PerfettoFile *file = file_of(samples);
  if (!has_time(samples, time)) return;
  Text defaults = protobuf_bytes(buffer_text(&sequence->defaults), DEFAULTS_STACK_SAMPLE);
  Text source = protobuf_bytes(defaults, SAMPLE_DEFAULT_SOURCE);
  Text task = part_of(samples, sequence, message, SAMPLE_TASK, INTERNED_TASK_CONTEXT);
  HeldSample sample = {.time = time,
                       .counted = count_metric(samples, source.size ? source : TEXT("stack"))};
  sample.thread = task.data ? perfetto_thread(samples->counters->tracks->owners,
                                              (uint32_t)protobuf_integer(task, TASK_PID),
                                              (uint32_t)protobuf_integer(task, TASK_TID))
                            : reading_only_thread(&file->reading);
  ProtobufField field;
  if (find_either(message, SAMPLE_CALLSTACK, &field))
    sample.callstack = perfetto_callstack_in(samples->callstacks, sequence, &field);
  if (find_either(message, SAMPLE_UNWIND_ERROR, &field)) perfetto_warn(file, WARNING_CUT_STACK);
  if (protobuf_find(message, SAMPLE_WEIGHT, WIRE_VARINT, &field)) {
    Text counter = part_of(samples, sequence, message, SAMPLE_COUNTER, INTERNED_SAMPLE_COUNTER);
    weigh(file, &sample, counter.data ? counter : protobuf_bytes(defaults, SAMPLE_DEFAULT_COUNTER),
          field.integer);
  }
  if (protobuf_bytes(message, SAMPLE_FOLLOWER_WEIGHTS).size)
    perfetto_count_unread(file, UNREAD_FOLLOWERS, 0);
  hold(samples, sample);
}

static void add_held(PerfettoSamples *samples, SpoolCursor *held) {
  const Reading *reading = &file_of(samples)->reading;
  file_of(samples)->offset = spool_get(held);
  Sample sample = {.thread = (ThreadId)spool_get(held)};
  PerfettoTime time = {.ns = spool_get(held)};
  time.clock = (ClockId)spool_get(held);
  sample.stack = perfetto_stack(samples->callstacks, (CallstackId)spool_get(held));
  SampleValue values[2];
  values[0] = (SampleValue){(MetricId)spool_get(held), number_of(integer_value(1))};
  values[1].metric = (MetricId)spool_get(held);
  values[1].value = number_of(integer_value(spool_get(held)));
  sample.ts = perfetto_final_time(samples->counters->clocks, time);
  if (sample.ts != NO_TIME)
    builder_sample_values(reading->builder, &sample, values, values[1].metric ? 2 : 1,
                          reading->error);
}

void perfetto_samples_finish(PerfettoSamples *samples) {
  SpoolCursor held = spool_read(&samples->held, (SpoolPart){0, spool_position(&samples->held)});
  while (spool_has_more(&held)) add_held(samples, &held);
  spool_cursor_free(&held);
}

void perfetto_samples_free(PerfettoSamples *samples) {
  spool_free(&samples->held);
  buffer_free(&samples->text);
}
