#include "formats/perf/record.h"

#include "base/json_writer.h"

static ThreadId find_thread(const Reading *reading, const PerfHeading *heading) {
  // Without thread ids, only the command tells threads apart.
  Value tid = heading->tid.type == VALUE_NULL ? text_value(heading->command) : heading->tid;
  ThreadId id =
      builder_thread(reading->builder, heading->pid, tid, heading->command, reading->error);
  if (id && heading->pid.type != VALUE_NULL && heading->pid.integer == tid.integer) {
    Topology *topology = builder_topology(reading->builder);
    const ProcessOrThread *main_thread = topology_thread_at(topology, id);
    topology_process_at(topology, main_thread->process)->name = main_thread->name;
  }
  return id;
}

void perf_record_open(PerfRecord *record, const PerfHeading *heading) {
  Error *error = record->reading->error;
  record->sample = (Sample){find_thread(record->reading, heading), .ts = heading->ts};
  record->event =
      interner_add(&record->events, heading->event.data ? heading->event : TEXT(""), error);
  record->cpu = heading->cpu;
  record->period = heading->period;
  record->rest.size = record->frames.size = 0;
  record->is_open = buffer_add(&record->rest, heading->rest) || FAIL_MEMORY(error);
}

void perf_record_add_frame(PerfRecord *record, const PerfFrame *frame) {
  Error *error = record->reading->error;
  record->saw_objects |= frame->object.data != NULL;
  Buffer *key = &record->scratch;
  key->size = 0;
  buffer_add(key, frame->symbol);
  buffer_add_char(key, '\0');
  buffer_add(key, frame->object);
  FrameId *id = id_cache_slot(&record->frame_ids, buffer_text(key), error);
  if (!id || !buffer_check(key, error)) return;
  if (!*id) {
    bool is_module = !text_equal(frame->object, TEXT("inlined")) &&
                     !text_equal(frame->object, TEXT("[unknown]"));
    *id = reading_frame(record->reading,
                        &(Frame){frame->symbol, .module = is_module ? frame->object : NO_TEXT});
  }
  BUFFER_PUSH(&record->frames, *id);
}

// If the record has no call graph, takes its frame from the end of the heading. This cannot be
// decided until the line after the heading has been read.
static void resolve_heading_frame(PerfRecord *record) {
  if (record->frames.size) return;
  Text rest = buffer_text(&record->rest);
  PerfFrame frame = perf_take_heading_frame(&rest);
  record->rest.size = rest.size;
  if (frame.symbol.data) perf_record_add_frame(record, &frame);
}

void perf_record_set_source_line(PerfRecord *record, Text file, int64_t line) {
  Dictionary *dictionary = builder_dictionary(record->reading->builder);
  Error *error = record->reading->error;
  resolve_heading_frame(record);
  FrameId *last = BUFFER_LAST(FrameId, &record->frames);
  if (!last) return;
  StringId file_id = dictionary_string(dictionary, file, error);
  *last = dictionary_frame_in_file(dictionary, *last, file_id, line, error);
}

// Returns 0 if the record has no labels, and on failure.
static DetailsId store_labels(PerfRecord *record, Text payload) {
  Text event = interner_key(&record->events, record->event);
  bool has_cpu = record->cpu.type != VALUE_NULL;
  if (!event.size && !has_cpu && !payload.size) return 0;
  Buffer *labels = &record->scratch;
  labels->size = 0;
  JsonWriter json = json_writer(labels);
  json_begin_object(&json, NULL);
  if (event.size) json_put_text(&json, "event", event);
  if (has_cpu) json_put_value(&json, "cpu", record->cpu);
  if (payload.size) json_put_text(&json, "payload", payload);
  json_end_object(&json);
  Error *error = record->reading->error;
  return buffer_check(labels, error)
             ? builder_labels(record->reading->builder, buffer_text(labels), error)
             : 0;
}

// Records without a payload have few distinct label sets, so those are cached.
static DetailsId find_labels(PerfRecord *record) {
  Text payload = trim_blanks(buffer_text(&record->rest));
  if (payload.size) return store_labels(record, payload);
  const int64_t key[] = {record->event, record->cpu.type, record->cpu.integer};
  DetailsId *id = id_cache_slot(&record->label_ids, KEY_OF(key), record->reading->error);
  if (id && !*id) *id = store_labels(record, NO_TEXT);
  return id ? *id : 0;
}

// Whether the event is a clock. It may have modifiers, as in cpu-clock:ppp or task-clock/freq=99/.
static bool is_clock(Text event) {
  Text name = {event.data, 0};
  while (name.size < event.size && !strchr(":/", event.data[name.size])) name.size++;
  return text_equal(name, TEXT("cpu-clock")) || text_equal(name, TEXT("task-clock"));
}

// Two clock events would count the same time twice, so only the first becomes the metric `time`.
static MetricId make_metric(PerfRecord *record) {
  Metrics *metrics = builder_metrics(record->reading->builder);
  Text event = interner_key(&record->events, record->event);
  bool is_time = is_clock(event) && record->period.type != VALUE_NULL;
  if (is_time && !record->has_time) {
    record->has_time = true;
    return metrics->preferred = reading_metric(record->reading, "time", "ns");
  }
  MetricId metric = metrics_add(metrics, event.size ? event : TEXT("period"),
                                is_time ? TEXT("ns") : TEXT("count"), record->reading->error);
  if (!metrics->preferred) metrics->preferred = metric;
  return metric;
}

// A record without a period, such as a tracepoint's, counts as one event.
static void add_to_event_metric(PerfRecord *record) {
  bool has_period = record->period.type != VALUE_NULL;
  if (!has_period && !interner_key(&record->events, record->event).size) return;
  buffer_zero_extend(&record->event_metrics, (record->event + 1) * sizeof(MetricId[2]));
  if (!buffer_check(&record->event_metrics, record->reading->error)) return;
  MetricId *metric =
      BUFFER_ITEMS(MetricId, &record->event_metrics) + 2 * record->event + has_period;
  if (!*metric) *metric = make_metric(record);
  builder_sample(record->reading->builder, &record->sample, *metric,
                 has_period ? record->period : integer_value(1), record->reading->error);
}

void perf_record_close(PerfRecord *record) {
  const Reading *reading = record->reading;
  if (!record->is_open) return;
  record->is_open = false;
  resolve_heading_frame(record);
  if (!buffer_check(&record->frames, reading->error)) return;
  record->sample.stack = reading_stack_from_leaf(reading, BUFFER_ITEMS(FrameId, &record->frames),
                                                 BUFFER_COUNT(FrameId, &record->frames));
  record->sample.labels = find_labels(record);
  if (!record->samples) record->samples = reading_metric(reading, "samples", "count");
  builder_sample(reading->builder, &record->sample, record->samples, integer_value(1),
                 reading->error);
  add_to_event_metric(record);
}

void perf_record_free(PerfRecord *record) {
  interner_free(&record->events);
  id_cache_free(&record->frame_ids);
  id_cache_free(&record->label_ids);
  BUFFERS_FREE(&record->rest, &record->frames, &record->event_metrics, &record->scratch);
}
