#include "formats/firefox/vernier.h"

#include <stdlib.h>

#include "formats/long_sample.h"

enum { DEFAULT_INTERVAL = 500000, MAX_ESTIMATES = 1024 };

typedef enum { MODE_WALL, MODE_RETAINED, MODE_CUSTOM } VernierMode;

// A cursor over a table's times and weights.
typedef struct {
  FirefoxTimes times;
  ColumnCursor weights;
  size_t left;
  int64_t next_ts;
} Runs;

typedef struct {
  int64_t ts;      // or NO_TIME
  int64_t weight;  // negative if it is unusable
  int64_t gap;     // until the next run; not positive if that is unknown
} Run;

// The interval that one run shows.
typedef struct {
  int64_t interval;
  int64_t weight;
} Estimate;

typedef struct {
  Estimate items[MAX_ESTIMATES];
  size_t count;
  int64_t total_weight;
} Estimates;

static bool has_byte_weights(const FirefoxThread *thread) {
  ColumnCursor cells = column_read(&thread->samples.weight_type);
  bool are_bytes = text_equal(cell_json(column_next(&cells)), TEXT("\"bytes\""));
  column_cursor_free(&cells);
  return are_bytes;
}

// The file does not state its mode, but those other than `wall` have one thread with a fixed name.
// Old versions label the bytes of `retained` as samples.
static VernierMode mode_of(const FirefoxProfile *profile, const FirefoxThread *thread) {
  if (has_byte_weights(thread)) return MODE_RETAINED;
  if (!text_equal(interner_key(&profile->names, thread->tid), TEXT("0"))) return MODE_WALL;
  Text name = interner_key(&profile->names, thread->name);
  if (text_equal(name, TEXT("retained memory"))) return MODE_RETAINED;
  return text_equal(name, TEXT("custom")) ? MODE_CUSTOM : MODE_WALL;
}

static Runs runs_open(const FirefoxSamples *table, int64_t shift) {
  Runs runs = {firefox_times(table, shift), column_read(&table->weight),
               .left = table->stack.count};
  runs.next_ts = firefox_next_time(&runs.times);
  return runs;
}

static int64_t gap_between(int64_t start, int64_t end) {
  return start == NO_TIME || end == NO_TIME ? 0 : saturating_subtract(end, start);
}

static bool runs_next(Runs *runs, Run *run) {
  if (!runs->left) return false;
  runs->left--;
  *run = (Run){runs->next_ts, .weight = 1};
  Cell weight = column_next(&runs->weights);
  if (weight.form != CELL_NULL && !cell_scaled(weight, 0, &run->weight)) run->weight = -1;
  runs->next_ts = firefox_next_time(&runs->times);
  run->gap = gap_between(run->ts, runs->next_ts);
  return true;
}

static void runs_free(Runs *runs) { COLUMN_CURSORS_FREE(&runs->times.cells, &runs->weights); }

static void add_estimate(Estimates *estimates, int64_t dur, int64_t weight) {
  if (weight <= 0 || dur < weight || estimates->count == MAX_ESTIMATES) return;
  estimates->items[estimates->count++] = (Estimate){dur / weight, weight};
  estimates->total_weight = saturating_add(estimates->total_weight, weight);
}

static int compare_estimates(const void *a, const void *b) {
  int64_t left = ((const Estimate *)a)->interval;
  int64_t right = ((const Estimate *)b)->interval;
  return (left > right) - (left < right);
}

// A median ignores the runs that a pause has stretched. It is weighted because a long run shows the
// interval more exactly.
static int64_t weighted_median(Estimates *estimates) {
  qsort(estimates->items, estimates->count, sizeof(Estimate), compare_estimates);
  const Estimate *median = estimates->items;
  for (int64_t left = estimates->total_weight - estimates->total_weight / 2;
       left > median->weight;) {
    left -= median++->weight;
  }
  return median->interval;
}

int64_t vernier_find_interval(const Reading *reading, const FirefoxProfile *profile) {
  Estimates from_gaps = {0};
  Estimates from_ends = {
      0};  // a thread can outlive its last sample, so these are the second choice
  bool is_needed = false;
  SpoolCursor threads = firefox_read_threads(profile);
  for (FirefoxThread thread; firefox_next_thread(&threads, &thread);) {
    if (mode_of(profile, &thread) != MODE_WALL) continue;
    Runs runs = runs_open(&thread.samples, 0);
    for (Run run; from_gaps.count < MAX_ESTIMATES && runs_next(&runs, &run); is_needed = true) {
      add_estimate(&from_gaps, run.gap, run.weight);
      if (!runs.left)
        add_estimate(&from_ends, gap_between(run.ts, thread.shutdown_time), run.weight);
    }
    runs_free(&runs);
  }
  spool_cursor_free(&threads);
  if (from_gaps.count) return weighted_median(&from_gaps);
  if (from_ends.count) return weighted_median(&from_ends);
  if (is_needed) warnings_add(reading->warnings, WARNING_UNCERTAIN_INTERVAL, 0);
  return DEFAULT_INTERVAL;
}

// A run lasts until the next. A much longer gap than its weight explains is time in which Vernier
// took no samples, such as a garbage collection, and is not the run's.
static int64_t duration_of(Run run, int64_t interval) {
  int64_t expected = saturating_multiply(run.weight, interval);
  return run.gap > 0 && run.gap / 2 <= expected ? run.gap : expected;
}

// Each metric is 0 until it gets its first value.
typedef struct {
  const FirefoxContext *context;
  int64_t interval;
  MetricId count_metric;
  MetricId weight_metric;
} Replay;

typedef void AddRun(Replay *replay, Sample sample, Run run);

static MetricId find_metric(const Replay *replay, MetricId *metric, const char *name,
                            const char *unit) {
  if (!*metric) *metric = reading_metric(replay->context->reading, name, unit);
  return *metric;
}

static void add_value(const Replay *replay, const Sample *sample, MetricId metric, int64_t value) {
  const Reading *reading = replay->context->reading;
  builder_sample(reading->builder, sample, metric, integer_value(value), reading->error);
}

static void add_wall_run(Replay *replay, Sample sample, Run run) {
  LongSample whole = {sample, .count = run.weight, .dur = duration_of(run, replay->interval)};
  whole.count_metric = find_metric(replay, &replay->count_metric, "samples", "count");
  whole.time_metric = find_metric(replay, &replay->weight_metric, "time", "ns");
  long_sample_add(replay->context->reading, &whole, replay->interval);
}

// A row is an object that is still alive. Its time is a placeholder.
static void add_retained_object(Replay *replay, Sample sample, Run run) {
  sample.ts = NO_TIME;
  add_value(replay, &sample, find_metric(replay, &replay->count_metric, "samples", "count"), 1);
  add_value(replay, &sample, find_metric(replay, &replay->weight_metric, "bytes", "bytes"),
            run.weight);
  builder_metrics(replay->context->reading->builder)->preferred = replay->weight_metric;
}

// The program takes these samples when it likes, so they stand for no time.
static void add_custom_sample(Replay *replay, Sample sample, Run run) {
  add_value(replay, &sample, find_metric(replay, &replay->count_metric, "samples", "count"),
            run.weight);
}

static void add_allocated_objects(Replay *replay, Sample sample, Run run) {
  add_value(replay, &sample, find_metric(replay, &replay->count_metric, "objects", "count"),
            run.weight);
}

static void add_table(const FirefoxContext *context, const FirefoxSamples *table, int64_t interval,
                      AddRun *add_run) {
  firefox_check_lengths(context, table);
  Replay replay = {context, .interval = interval};
  Runs runs = runs_open(table, context->shift);
  ColumnCursor stacks = column_read(&table->stack);
  const Reading *reading = context->reading;
  for (Run run; builder_check_cancel(reading->builder, reading->error) && runs_next(&runs, &run);) {
    StackId stack = firefox_stack(context->stacks, cell_index(column_next(&stacks)));
    if (run.weight < 0) {
      firefox_warn(context, WARNING_BAD_RECORD);
    } else {
      add_run(&replay, (Sample){context->id, run.ts, .stack = stack}, run);
    }
  }
  column_cursor_free(&stacks);
  runs_free(&runs);
}

void vernier_add_thread(const FirefoxContext *context, int64_t interval) {
  static AddRun *const ADD_RUN[] = {[MODE_WALL] = add_wall_run,
                                    [MODE_RETAINED] = add_retained_object,
                                    [MODE_CUSTOM] = add_custom_sample};
  const FirefoxThread *thread = context->thread;
  add_table(context, &thread->samples, interval, ADD_RUN[mode_of(context->profile, thread)]);
  add_table(context, &thread->js_allocations, interval, add_allocated_objects);
}
