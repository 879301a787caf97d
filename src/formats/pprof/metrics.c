#include "formats/pprof/metrics.h"

#include <strings.h>

#include "base/json_writer.h"

// A decoded ValueType message. Its texts are valid until the next call of pprof_string.
typedef struct {
  Text name;
  Text unit;  // any unit of time becomes "ns", and any unit of size "bytes"
  int64_t factor;
  Text unit_in_file;
} SampleType;

#define KIB 1024LL
#define SECOND 1000000000LL

// Each spelling may have a plural s.
static const struct {
  const char *spellings;
  const char *unit;
  int64_t factor;
} UNITS[] = {
    {"ns nanosecond", "ns", 1},
    {"us \xC2\xB5s \xCE\xBCs microsecond", "ns", SECOND / 1000000},
    {"ms millisecond", "ns", SECOND / 1000},
    {"s sec second", "ns", SECOND},
    {"minute", "ns", SECOND * 60},
    {"hr hour", "ns", SECOND * 3600},
    {"b byte", "bytes", 1},
    {"kb kbyte kilobyte", "bytes", KIB},
    {"mb mbyte megabyte", "bytes", KIB << 10},
    {"gb gbyte gigabyte", "bytes", KIB << 20},
    {"tb tbyte terabyte", "bytes", KIB << 30},
    {"pb pbyte petabyte", "bytes", KIB << 40},
};

static const char CLOCKS[] =
    "cpu cpu-time cpu_time cpu-clock task-clock wall wall-time wall_time wallclock";

// Whether `text` is one of the space-separated `words` or its plural, ignoring case.
static bool is_one_of(Text text, const char *words) {
  bool may_be_plural = text.size > 2 && (text.data[text.size - 1] | 0x20) == 's';
  for (size_t size; *words; words += size + (words[size] == ' ')) {
    size = strcspn(words, " ");
    bool is_plural = may_be_plural && text.size == size + 1;
    if ((text.size == size || is_plural) && !strncasecmp(text.data, words, size)) return true;
  }
  return false;
}

static SampleType read_type(PprofFile *file, Text message) {
  uint64_t fields[PPROF_TYPE_FIELDS];
  if (!protobuf_integers(message, fields, COUNT_OF(fields))) pprof_warn(file, WARNING_UNKNOWN_UNIT);
  uint32_t name = pprof_string(file, fields[PPROF_TYPE_NAME]);
  uint32_t unit = pprof_string(file, fields[PPROF_TYPE_UNIT]);
  SampleType type = {pprof_text(file, name), pprof_text(file, unit), 1, pprof_text(file, unit)};
  for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
    if (is_one_of(type.unit, UNITS[i].spellings)) {
      return (SampleType){type.name, text_of(UNITS[i].unit), UNITS[i].factor, type.unit};
    }
  }
  if (!type.unit.size) type.unit = TEXT("count");
  return type;
}

static bool is_clock(SampleType type) {
  return text_equal(type.unit, TEXT("ns")) && is_one_of(type.name, CLOCKS);
}

// Returns the sampling period in nanoseconds, or 0 if sampling is not driven by a clock.
static int64_t read_period(PprofFile *file) {
  SpoolCursor list = pprof_list(file, PPROF_PERIOD_TYPE);
  int64_t period = 0;
  for (Text message; pprof_next_message(file, &list, &message);) {
    SampleType type = read_type(file, message);
    if (is_clock(type)) {
      period = saturating_multiply((int64_t)file->integers[PPROF_PERIOD], type.factor);
    }
  }
  spool_cursor_free(&list);
  return max_int64(period, 0);
}

// Sample types with the same name must not be added up, so a repeated name gets the type's position
// in the list as a suffix: "cpu#2".
static MetricId add_metric(const Reading *reading, SampleType type, size_t position) {
  Metrics *metrics = builder_metrics(reading->builder);
  Buffer name = {0};
  buffer_add(&name, type.name.size ? type.name : TEXT("samples"));
  if (interner_find(&metrics->names, buffer_text(&name))) buffer_printf(&name, "#%zu", position);
  MetricId metric = metrics_add(metrics, buffer_text(&name), type.unit, reading->error);
  buffer_check(&name, reading->error);
  buffer_free(&name);
  return metric;
}

// Records a sample type that an export could not tell from its metric. That includes a type called
// `time`, which would pass for the derived metric.
static void describe_if_unusual(const PprofFile *file, SampleType type, MetricId metric) {
  Text metric_name = interner_key(&builder_metrics(file->reading->builder)->names, metric);
  Text usual_unit = text_equal(type.unit, TEXT("ns")) ? TEXT("nanoseconds") : type.unit;
  if (text_equal(type.name, metric_name) && text_equal(type.unit_in_file, usual_unit) &&
      !text_equal(type.name, TEXT("time"))) {
    return;
  }
  Buffer out = {0};
  JsonWriter json = json_writer(&out);
  json_begin_object(&json, NULL);
  json_put_text(&json, "metric", metric_name);
  json_put_text(&json, "type", type.name);
  json_put_text(&json, "unit", type.unit_in_file);
  json_put_value(&json, "factor", integer_value(type.factor));
  json_end_object(&json);
  if (buffer_check(&out, file->reading->error)) {
    pprof_add_metadata(file, "sample_type", text_value(buffer_text(&out)));
  }
  buffer_free(&out);
}

// How well a sample type serves as the metric `time`. Higher is better.
typedef enum { GIVES_NO_TIME, COUNTS_PERIODS, IS_CLOCK, IS_DEFAULT_CLOCK } TimeRank;

static TimeRank rank_as_time(SampleType type, bool is_default, int64_t period) {
  if (is_clock(type)) return is_default ? IS_DEFAULT_CLOCK : IS_CLOCK;
  return period && is_one_of(type.name, "sample") && is_one_of(type.unit, "count") ? COUNTS_PERIODS
                                                                                   : GIVES_NO_TIME;
}

bool pprof_read_columns(PprofFile *file, Buffer *columns) {
  const Reading *reading = file->reading;
  Metrics *metrics = builder_metrics(reading->builder);
  int64_t period = read_period(file);
  uint32_t default_name = pprof_string(file, file->integers[PPROF_DEFAULT_SAMPLE_TYPE]);
  TimeRank best_rank = GIVES_NO_TIME;
  size_t best = 0;
  PprofColumn column = {0};
  SpoolCursor list = pprof_list(file, PPROF_SAMPLE_TYPE);
  for (Text message; pprof_next_message(file, &list, &message); BUFFER_PUSH(columns, column)) {
    SampleType type = read_type(file, message);
    size_t index = BUFFER_COUNT(PprofColumn, columns);
    column = (PprofColumn){add_metric(reading, type, index + 1), type.factor,
                           .time_factor = is_clock(type) ? type.factor : period};
    describe_if_unusual(file, type, column.metric);
    bool is_default = default_name && text_equal(type.name, pprof_text(file, default_name));
    if (is_default && !metrics->preferred) metrics->preferred = column.metric;
    TimeRank rank = rank_as_time(type, is_default, period);
    if (rank > best_rank) {
      best_rank = rank;
      best = index;
    }
  }
  spool_cursor_free(&list);
  if (!buffer_check(columns, reading->error)) return false;
  if (!metrics->preferred) metrics->preferred = column.metric;
  if (best_rank != GIVES_NO_TIME && !interner_find(&metrics->names, TEXT("time"))) {
    BUFFER_ITEMS(PprofColumn, columns)[best].time = reading_metric(reading, "time", "ns");
  }
  return !error_occurred(reading->error);
}
