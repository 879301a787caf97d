// Replays a thread's samples and allocations. Both are rows of a time, a stack and a weight.
#include "formats/firefox/events.h"
#include "formats/long_sample.h"

typedef enum { WEIGHT_SAMPLES, WEIGHT_MILLISECONDS, WEIGHT_BYTES } WeightType;

typedef struct {
  const FirefoxContext *context;
  WeightType type;
  Sample sample;
  int64_t previous_ts;
  SampleValue values[VALUES_IN_RECORD];
  size_t value_count;
  // Each metric is 0 until it gets its first value.
  MetricId samples_metric;
  MetricId time_metric;
  MetricId bytes_metric;
  MetricId cpu_metric;
} SampleReplay;

static WeightType weight_type(const FirefoxContext *context) {
  ColumnCursor cells = column_read(&context->thread->samples.weight_type);
  Text name = cell_json(column_next(&cells));
  WeightType type = WEIGHT_SAMPLES;
  if (text_equal(name, TEXT("\"tracing-ms\""))) {
    type = WEIGHT_MILLISECONDS;
  } else if (text_equal(name, TEXT("\"bytes\""))) {
    type = WEIGHT_BYTES;
  } else if (name.data && !text_equal(name, TEXT("\"samples\""))) {
    firefox_warn(context, WARNING_UNKNOWN_UNIT);
  }
  column_cursor_free(&cells);
  return type;
}

void firefox_check_lengths(const FirefoxContext *context, const FirefoxSamples *table) {
  size_t rows = table->stack.count;
  size_t times = max_size(table->time.count, table->time_deltas.count);
  if ((times && times != rows) || (table->weight.count && table->weight.count != rows)) {
    firefox_warn(context, WARNING_UNEQUAL_COLUMNS);
  }
}

static inline void add_value(SampleReplay *replay, MetricId *metric, const char *name,
                             const char *unit, Value value) {
  const Reading *reading = replay->context->reading;
  if (!*metric) *metric = reading_metric(reading, name, unit);
  replay->values[replay->value_count++] = (SampleValue){*metric, number_of(value)};
}

static int64_t time_of_samples(Value count, int64_t interval) {
  if (count.type == VALUE_INTEGER) return saturating_multiply(count.integer, interval);
  double time = count.real * (double)interval;
  if (time <= -0x1p63 || time >= 0x1p63) return time < 0 ? INT64_MIN : INT64_MAX;
  return (int64_t)(time + (time < 0 ? -0.5 : 0.5));
}

// Returns false if the weight is unusable.
static bool add_weight(SampleReplay *replay, Cell cell) {
  const FirefoxMeta *meta = &replay->context->profile->meta;
  if (cell.form == CELL_NULL) cell = (Cell){.digits = 1};
  Value weight = cell.form ? cell_number(cell) : integer_value(cell.digits);
  int64_t time = replay->type == WEIGHT_MILLISECONDS ? cell_time(cell) : 0;
  if (weight.type == VALUE_NULL || time == NO_TIME) return false;

  bool is_count = replay->type == WEIGHT_SAMPLES;
  add_value(replay, &replay->samples_metric, "samples", "count",
            is_count ? weight : integer_value(1));
  if (replay->type == WEIGHT_BYTES) {
    add_value(replay, &replay->bytes_metric, "bytes", "bytes", weight);
  } else if (!is_count || (meta->interval > 0 && !meta->has_untimed_samples)) {
    if (is_count) time = time_of_samples(weight, meta->interval);
    add_value(replay, &replay->time_metric, "time", "ns", integer_value(time));
  }
  return true;
}

static void add_cpu_delta(SampleReplay *replay, Cell cell) {
  FirefoxCpuUnit unit = replay->context->profile->meta.cpu_unit;
  int64_t used;
  if (unit == CPU_UNKNOWN || !cell_scaled(cell, unit == CPU_MICROSECONDS ? 3 : 0, &used)) return;
  if (unit == CPU_CYCLES) {
    add_value(replay, &replay->cpu_metric, "cpu_cycles", "count", integer_value(used));
  } else {
    add_value(replay, &replay->cpu_metric, "cpu_time", "ns", integer_value(used));
  }
}

// samply merges the samples of an idle thread into one row, which has the time of the last of them.
// Returns the time of the first, or NO_TIME if the row is not of that kind.
static int64_t start_of_idle_run(const SampleReplay *replay, Cell weight, Cell cpu_delta) {
  int64_t interval = replay->context->profile->meta.interval;
  int64_t ts = replay->sample.ts;
  if (weight.form || weight.digits < 2 || cpu_delta.form || cpu_delta.digits ||
      replay->type != WEIGHT_SAMPLES || !replay->time_metric || ts == NO_TIME) {
    return NO_TIME;
  }
  int64_t start = saturating_subtract(ts, saturating_multiply(weight.digits - 1, interval));
  return start >= replay->previous_ts ? start : NO_TIME;
}

static void add_idle_run(const SampleReplay *replay, int64_t start, int64_t count) {
  int64_t interval = replay->context->profile->meta.interval;
  LongSample run = {replay->sample, replay->samples_metric, count, replay->time_metric,
                    saturating_multiply(count, interval)};
  run.sample.ts = start;
  long_sample_add(replay->context->reading, &run, interval);
}

static void add_row(SampleReplay *replay, Cell weight, Cell cpu_delta) {
  const Reading *reading = replay->context->reading;
  int64_t idle_since = start_of_idle_run(replay, weight, cpu_delta);
  if (idle_since != NO_TIME) {
    add_idle_run(replay, idle_since, weight.digits);
  } else if (!add_weight(replay, weight)) {
    firefox_warn(replay->context, WARNING_BAD_RECORD);
  }
  add_cpu_delta(replay, cpu_delta);
  if (replay->value_count) {
    builder_sample_values(reading->builder, &replay->sample, replay->values, replay->value_count,
                          reading->error);
  }
  replay->value_count = 0;
  replay->previous_ts = replay->sample.ts;
}

bool firefox_samples_are_sorted(const FirefoxSamples *samples, int64_t shift) {
  FirefoxTimes times = firefox_times(samples, shift);
  size_t row = 0;
  for (int64_t last = NO_TIME; row < samples->stack.count; row++) {
    int64_t ts = firefox_next_time(&times);
    if (ts < last) break;
    last = ts;
  }
  column_cursor_free(&times.cells);
  return row == samples->stack.count;
}

void firefox_add_samples(const FirefoxContext *context) {
  const Reading *reading = context->reading;
  const FirefoxSamples *table = &context->thread->samples;
  firefox_check_lengths(context, table);
  SampleReplay replay = {context, weight_type(context), .sample = {context->id, .ts = NO_TIME}};
  FirefoxTimes times = firefox_times(table, context->shift);
  ColumnCursor stacks = column_read(&table->stack);
  ColumnCursor weights = column_read(&table->weight);
  ColumnCursor cpu = column_read(&table->cpu_delta);
  while (stacks.left && !error_occurred(reading->error)) {
    if (!context->profile->meta.has_untimed_samples) replay.sample.ts = firefox_next_time(&times);
    replay.sample.stack = firefox_stack(context->stacks, cell_index(column_next(&stacks)));
    add_row(&replay, column_next(&weights), column_next(&cpu));
  }
  if (replay.bytes_metric) builder_metrics(reading->builder)->preferred = replay.bytes_metric;
  COLUMN_CURSORS_FREE(&times.cells, &stacks, &weights, &cpu);
}

ThreadId firefox_allocating_thread(const FirefoxContext *context, Value tid) {
  Topology *topology = builder_topology(context->reading->builder);
  const ProcessOrThread *thread = topology_thread_at(topology, context->id);
  if (tid.type != VALUE_INTEGER || tid.integer == thread->number) return context->id;
  return topology_thread(topology, thread->process, tid, context->reading->error);
}

static void add_allocations(const FirefoxContext *context, const FirefoxSamples *table, Text heap) {
  const Reading *reading = context->reading;
  firefox_check_lengths(context, table);
  FirefoxTimes times = firefox_times(table, context->shift);
  ColumnCursor stacks = column_read(&table->stack);
  ColumnCursor sizes = column_read(&table->weight);
  ColumnCursor addresses = column_read(&table->address);
  ColumnCursor tids = column_read(&table->tid);
  while ((sizes.left || stacks.left) && !error_occurred(reading->error)) {
    int64_t ts = firefox_next_time(&times);
    StackId stack = firefox_stack(context->stacks, cell_index(column_next(&stacks)));
    Allocation allocation = {firefox_allocating_thread(context, cell_number(column_next(&tids))),
                             .heap = heap};
    if (!cell_scaled(column_next(&addresses), 0, &allocation.address)) allocation.address = 0;
    if (cell_scaled(column_next(&sizes), 0, &allocation.bytes)) {
      builder_allocation(reading->builder, ts, stack, &allocation, reading->error);
    } else {
      firefox_warn(context, WARNING_BAD_RECORD);
    }
  }
  COLUMN_CURSORS_FREE(&times.cells, &stacks, &sizes, &addresses, &tids);
}

void firefox_add_allocations(const FirefoxContext *context) {
  add_allocations(context, &context->thread->js_allocations, context->js_heap);
  add_allocations(context, &context->thread->native_allocations, context->native_heap);
}
