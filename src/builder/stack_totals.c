#include "builder/stack_totals.h"

typedef struct {
  ThreadId thread;
  int64_t whole;  // the integers, which stay exact
  double fractional;
} Total;

// These sort by the table's key, since SQLite takes rows in that order several times as fast.
typedef struct {
  int64_t metric;
  int64_t thread;
  int64_t stack;
  int64_t whole;
  double fractional;
} Part;

bool stack_totals_open(StackTotals *totals, const SortSpace *space, Error *error) {
  return (totals->parts = sorter_create(space, sizeof(Part), 3, error)) != NULL;
}

static bool set_aside(StackTotals *totals, const Total *total, StackId stack, MetricId metric,
                      Error *error) {
  Part part = {metric, total->thread, stack, total->whole, total->fractional};
  return sorter_add(totals->parts, &part, error);
}

// As in `places`, or 0 if memory ran out.
static uint32_t make_place(StackTotals *totals, StackId stack, MetricId metric) {
  if (!buffer_zero_extend(&totals->places, metric * sizeof(Buffer))) return 0;
  Buffer *places = BUFFER_ITEMS(Buffer, &totals->places) + (metric - 1);
  if (!buffer_zero_extend(places, (stack + (size_t)1) * sizeof(uint32_t)) ||
      !buffer_zero_extend(&totals->running, totals->running.size + sizeof(Total))) {
    return 0;
  }
  return BUFFER_ITEMS(uint32_t, places)[stack] = (uint32_t)BUFFER_COUNT(Total, &totals->running);
}

static inline uint32_t find_place(StackTotals *totals, StackId stack, MetricId metric) {
  if (metric * sizeof(Buffer) <= totals->places.size) {
    const Buffer *places = BUFFER_ITEMS(Buffer, &totals->places) + (metric - 1);
    uint32_t place =
        stack < BUFFER_COUNT(uint32_t, places) ? BUFFER_ITEMS(uint32_t, places)[stack] : 0;
    if (place) return place;
  }
  return make_place(totals, stack, metric);
}

static inline bool add_at(StackTotals *totals, uint32_t place, ThreadId thread, StackId stack,
                          MetricId metric, Number value, Error *error) {
  Total *total = BUFFER_ITEMS(Total, &totals->running) + (place - 1);
  if (total->thread != thread) {
    if (total->thread && !set_aside(totals, total, stack, metric, error)) return false;
    *total = (Total){.thread = thread};
  }
  if (!value.is_real) {
    total->whole = saturating_add(total->whole, value.bits);
  } else if (!isnan(real_from_bits(value.bits))) {
    total->fractional += real_from_bits(value.bits);
  }
  return true;
}

bool stack_totals_charge(StackTotals *totals, ThreadId thread, StackId stack, MetricId metric,
                         Number value, Error *error) {
  uint32_t place = find_place(totals, stack, metric);
  return place ? add_at(totals, place, thread, stack, metric, value, error) : FAIL_MEMORY(error);
}

bool stack_totals_charge_samples(StackTotals *totals, ThreadId thread, const EventBatch *samples,
                                 Error *error) {
  const int64_t *stacks = samples->columns[SAMPLE_STACK];
  const int64_t *metrics = samples->columns[SAMPLE_METRIC];
  size_t count = samples->count;
  // Many totals are cache misses. In a loop of their own, the misses overlap.
  uint32_t places[ROWS_IN_BATCH];
  for (size_t i = 0; i < count; i++) {
    places[i] = find_place(totals, (StackId)stacks[i], (MetricId)metrics[i]);
    if (!places[i]) return FAIL_MEMORY(error);
    __builtin_prefetch(BUFFER_ITEMS(Total, &totals->running) + (places[i] - 1));
  }
  for (size_t i = 0; i < count; i++) {
    Number value = {samples->columns[SAMPLE_VALUE][i], samples->columns[SAMPLE_IS_REAL][i]};
    if (!add_at(totals, places[i], thread, (StackId)stacks[i], (MetricId)metrics[i], value,
                error)) {
      return false;
    }
  }
  return true;
}

static void free_running(StackTotals *totals) {
  for (size_t i = 0; i < BUFFER_COUNT(Buffer, &totals->places); i++) {
    buffer_free(BUFFER_ITEMS(Buffer, &totals->places) + i);
  }
  BUFFERS_FREE(&totals->places, &totals->running);
}

static bool set_all_aside(StackTotals *totals, Error *error) {
  const Total *running = BUFFER_ITEMS(Total, &totals->running);
  for (MetricId metric = 1; metric <= BUFFER_COUNT(Buffer, &totals->places); metric++) {
    const Buffer *places = BUFFER_ITEMS(Buffer, &totals->places) + (metric - 1);
    for (StackId stack = 0; stack < BUFFER_COUNT(uint32_t, places); stack++) {
      uint32_t place = BUFFER_ITEMS(uint32_t, places)[stack];
      if (place && !set_aside(totals, &running[place - 1], stack, metric, error)) return false;
    }
  }
  free_running(totals);
  return true;
}

static bool write_sum(const Part *sum, TraceWriter *writer, Error *error) {
  if (!sum->whole && sum->fractional == 0) return true;
  Value value = sum->fractional == 0 ? integer_value(sum->whole)
                                     : simplest_number((double)sum->whole + sum->fractional);
  StoredRow row = STORED_ROW(stack_totals, .thread_id = id_value(sum->thread),
                             .stack_id = integer_value(sum->stack),
                             .metric_id = id_value(sum->metric), .value = value);
  return trace_writer_insert(writer, row, error);
}

bool stack_totals_write(StackTotals *totals, TraceWriter *writer, Error *error) {
  if (!set_all_aside(totals, error)) return false;
  Part sum = {0};
  for (const Part *part; (part = sorter_next(totals->parts, error));) {
    if (part->stack == sum.stack && part->thread == sum.thread && part->metric == sum.metric) {
      sum.whole = saturating_add(sum.whole, part->whole);
      sum.fractional += part->fractional;
    } else {
      if (!write_sum(&sum, writer, error)) return false;
      sum = *part;
    }
  }
  return !error_occurred(error) && write_sum(&sum, writer, error);
}

void stack_totals_close(StackTotals *totals) {
  sorter_destroy(totals->parts);
  free_running(totals);
}
