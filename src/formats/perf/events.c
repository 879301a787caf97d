#include "formats/perf/events.h"

#include "base/json_writer.h"

typedef struct {
  MetricId own;
  MetricId sum;  // over all types of core, or 0
} EventMetrics;

// Removes and returns the text up to the first of `separators`, and removes that too.
static Text take_part(Text *text, const char *separators) {
  Text part = {text->data, 0};
  while (part.size < text->size && !strchr(separators, text->data[part.size])) part.size++;
  *text = text_after(*text, min_size(part.size + 1, text->size));
  return part;
}

// Whether the event is a clock. It may have modifiers, as in cpu-clock:ppp or task-clock/freq=99/.
static bool is_clock(Text event) {
  Text name = take_part(&event, ":/");
  return text_equal(name, TEXT("cpu-clock")) || text_equal(name, TEXT("task-clock"));
}

// Whether the PMU counts for one type of core, as cpu_atom and armv8_cortex_a53 do.
static bool is_core_type(Text pmu) {
  return text_starts_with(pmu, TEXT("cpu_")) || text_starts_with(pmu, TEXT("armv")) ||
         text_starts_with(pmu, TEXT("apple_"));
}

// Turns "cycles,period=9/uP" or "cycles:uP/" into "all/cycles/u". The rate and the precision are
// left out: they can differ between types of core, and do not change what is counted.
static void name_sum(Text event, Buffer *name) {
  buffer_add(name, TEXT("all"));
  char separator = '/';
  for (Text terms = take_part(&event, ":/"); terms.size;) {
    Text term = take_part(&terms, ",");
    if (text_starts_with(term, TEXT("period=")) || text_starts_with(term, TEXT("freq="))) continue;
    buffer_add_char(name, separator);
    buffer_add(name, term);
    separator = ',';
  }
  buffer_add_char(name, '/');
  while (event.size) buffer_add(name, take_part(&event, ":/pP"));
}

// On a hybrid processor, perf records an event once for each type of core. Returns the metric that
// adds those up, or 0 for any other event.
static MetricId make_sum(const Reading *reading, Text event) {
  if (!is_core_type(take_part(&event, "/")) || !event.size) return 0;
  Buffer name = {0};
  name_sum(event, &name);
  MetricId sum = buffer_check(&name, reading->error)
                     ? metrics_add(builder_metrics(reading->builder), buffer_text(&name),
                                   TEXT("count"), reading->error)
                     : 0;
  buffer_free(&name);
  return sum;
}

// Two clock events would count the same time twice, so only the first becomes the metric `time`.
static EventMetrics make_metrics(PerfEvents *events, Text event, bool has_period) {
  const Reading *reading = events->reading;
  Metrics *metrics = builder_metrics(reading->builder);
  bool is_time = is_clock(event) && has_period;
  if (is_time && !events->has_time) {
    events->has_time = true;
    events->default_sum = 0;
    metrics->preferred = reading_metric(reading, "time", "ns");
    return (EventMetrics){.own = metrics->preferred};
  }
  MetricId own = metrics_add(metrics, event.size ? event : TEXT("period"),
                             is_time ? TEXT("ns") : TEXT("count"), reading->error);
  MetricId sum = make_sum(reading, event);
  if (!metrics->preferred) {
    metrics->preferred = own;
    events->default_sum = sum;
  } else if (sum && sum == events->default_sum) {
    metrics->preferred = sum;
  }
  return (EventMetrics){own, sum};
}

// Returns no metrics for a record that has neither an event nor a period, and on failure.
static EventMetrics find_metrics(PerfEvents *events, uint32_t event, bool has_period) {
  Text name = interner_key(&events->names, event);
  if (!has_period && !name.size) return (EventMetrics){0};
  buffer_zero_extend(&events->metrics, (event + 1) * sizeof(EventMetrics[2]));
  if (!buffer_check(&events->metrics, events->reading->error)) return (EventMetrics){0};
  EventMetrics *metrics = BUFFER_ITEMS(EventMetrics, &events->metrics) + 2 * event + has_period;
  if (!metrics->own) *metrics = make_metrics(events, name, has_period);
  return *metrics;
}

void perf_events_add_sample(PerfEvents *events, uint32_t event, const Sample *sample,
                            Value period) {
  const Reading *reading = events->reading;
  if (!events->samples) events->samples = reading_metric(reading, "samples", "count");
  bool has_period = period.type != VALUE_NULL;
  EventMetrics metrics = find_metrics(events, event, has_period);
  // A record without a period, such as a tracepoint's, counts as one event.
  Number one = number_of(integer_value(1));
  Number amount = has_period ? number_of(period) : one;
  SampleValue values[] = {{events->samples, one}, {metrics.own, amount}, {metrics.sum, amount}};
  size_t count = !metrics.own ? 1 : !metrics.sum ? 2 : 3;
  builder_sample_values(reading->builder, sample, values, count, reading->error);
}

static DetailsId store_labels(PerfEvents *events, Text event, Value cpu, Text payload) {
  bool has_cpu = cpu.type != VALUE_NULL;
  if (!event.size && !has_cpu && !payload.size) return 0;
  Buffer *labels = &events->scratch;
  labels->size = 0;
  JsonWriter json = json_writer(labels);
  json_begin_object(&json, NULL);
  if (event.size) json_put_text(&json, "event", event);
  if (has_cpu) json_put_value(&json, "cpu", cpu);
  if (payload.size) json_put_text(&json, "payload", payload);
  json_end_object(&json);
  Error *error = events->reading->error;
  return buffer_check(labels, error)
             ? builder_labels(events->reading->builder, buffer_text(labels), error)
             : 0;
}

// Records without a payload have few distinct label sets, so those are cached.
DetailsId perf_events_labels(PerfEvents *events, uint32_t event, Value cpu, Text payload) {
  Text name = interner_key(&events->names, event);
  if (payload.size) return store_labels(events, name, cpu, payload);
  const int64_t key[] = {event, cpu.type, cpu.integer};
  DetailsId *id = id_cache_slot(&events->label_ids, KEY_OF(key), events->reading->error);
  if (id && !*id) *id = store_labels(events, name, cpu, NO_TEXT);
  return id ? *id : 0;
}

void perf_events_free(PerfEvents *events) {
  interner_free(&events->names);
  id_cache_free(&events->label_ids);
  BUFFERS_FREE(&events->metrics, &events->scratch);
}
