#include "builder/stack_totals.h"

typedef struct {
  ThreadId thread;
  int64_t whole;      // the sum of the integers, which stays exact
  double fractional;  // the sum of the reals
} Total;

// The first three members are the order of the table's rows.
typedef struct {
  int64_t metric;
  int64_t thread;
  int64_t stack;
  int64_t whole;
  double fractional;
} PartialTotal;

bool stack_totals_open(StackTotals *totals, const SortSpace *space, Error *error) {
  return (totals->spilled = sorter_create(space, sizeof(PartialTotal), 3, error)) != NULL;
}

static PartialTotal partial_total(const Total *total, StackId stack, MetricId metric) {
  return (PartialTotal){metric, total->thread, stack, total->whole, total->fractional};
}

// Adds a running total. Returns its entry in `slots`, or 0 if memory ran out.
static uint32_t add_slot(StackTotals *totals, StackId stack, MetricId metric) {
  if (!buffer_zero_extend(&totals->slots, metric * sizeof(Buffer))) return 0;
  Buffer *slots = BUFFER_ITEMS(Buffer, &totals->slots) + (metric - 1);
  if (!buffer_zero_extend(slots, (stack + (size_t)1) * sizeof(uint32_t)) ||
      !buffer_zero_extend(&totals->running, totals->running.size + sizeof(Total))) {
    return 0;
  }
  return BUFFER_ITEMS(uint32_t, slots)[stack] = (uint32_t)BUFFER_COUNT(Total, &totals->running);
}

static inline uint32_t find_slot(StackTotals *totals, StackId stack, MetricId metric) {
  if (metric * sizeof(Buffer) <= totals->slots.size) {
    const Buffer *slots = BUFFER_ITEMS(Buffer, &totals->slots) + (metric - 1);
    uint32_t slot =
        stack < BUFFER_COUNT(uint32_t, slots) ? BUFFER_ITEMS(uint32_t, slots)[stack] : 0;
    if (slot) return slot;
  }
  return add_slot(totals, stack, metric);
}

static inline bool add_at(StackTotals *totals, uint32_t slot, ThreadId thread, StackId stack,
                          MetricId metric, Number value, Error *error) {
  Total *total = BUFFER_ITEMS(Total, &totals->running) + (slot - 1);
  if (total->thread != thread) {
    PartialTotal part = partial_total(total, stack, metric);
    if (total->thread && !sorter_add(totals->spilled, &part, error)) return false;
    totals->has_many_threads |= totals->last_thread && totals->last_thread != thread;
    totals->last_thread = thread;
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
  uint32_t slot = find_slot(totals, stack, metric);
  return slot ? add_at(totals, slot, thread, stack, metric, value, error) : FAIL_MEMORY(error);
}

bool stack_totals_charge_samples(StackTotals *totals, ThreadId thread, const EventBatch *samples,
                                 Error *error) {
  const int64_t *stacks = samples->columns[SAMPLE_STACK];
  const int64_t *metrics = samples->columns[SAMPLE_METRIC];
  size_t count = samples->count;
  // Many totals miss the cache, so all of them are prefetched before any is updated.
  uint32_t slots[ROWS_IN_BATCH];
  for (size_t i = 0; i < count; i++) {
    slots[i] = find_slot(totals, (StackId)stacks[i], (MetricId)metrics[i]);
    if (!slots[i]) return FAIL_MEMORY(error);
    __builtin_prefetch(BUFFER_ITEMS(Total, &totals->running) + (slots[i] - 1));
  }
  for (size_t i = 0; i < count; i++) {
    Number value = {samples->columns[SAMPLE_VALUE][i], samples->columns[SAMPLE_IS_REAL][i]};
    if (!add_at(totals, slots[i], thread, (StackId)stacks[i], (MetricId)metrics[i], value, error)) {
      return false;
    }
  }
  return true;
}

static void free_running(StackTotals *totals) {
  for (size_t i = 0; i < BUFFER_COUNT(Buffer, &totals->slots); i++) {
    buffer_free(BUFFER_ITEMS(Buffer, &totals->slots) + i);
  }
  BUFFERS_FREE(&totals->slots, &totals->running);
}

static bool write_sum(const PartialTotal *sum, TraceWriter *writer, Error *error) {
  if (!sum->whole && sum->fractional == 0) return true;
  Value value = sum->fractional == 0 ? integer_value(sum->whole)
                                     : simplest_number((double)sum->whole + sum->fractional);
  StoredRow row = STORED_ROW(stack_totals, .thread_id = id_value(sum->thread),
                             .stack_id = integer_value(sum->stack),
                             .metric_id = id_value(sum->metric), .value = value);
  return trace_writer_insert(writer, row, error);
}

// The totals of a single thread are complete and in order, so they need not pass the sorter.
static bool flush_running(StackTotals *totals, TraceWriter *writer, Error *error) {
  const Total *running = BUFFER_ITEMS(Total, &totals->running);
  for (MetricId metric = 1; metric <= BUFFER_COUNT(Buffer, &totals->slots); metric++) {
    const Buffer *slots = BUFFER_ITEMS(Buffer, &totals->slots) + (metric - 1);
    for (StackId stack = 0; stack < BUFFER_COUNT(uint32_t, slots); stack++) {
      uint32_t slot = BUFFER_ITEMS(uint32_t, slots)[stack];
      if (!slot) continue;
      PartialTotal part = partial_total(&running[slot - 1], stack, metric);
      bool ok = totals->has_many_threads ? sorter_add(totals->spilled, &part, error)
                                         : write_sum(&part, writer, error);
      if (!ok) return false;
    }
  }
  free_running(totals);
  return true;
}

bool stack_totals_write(StackTotals *totals, TraceWriter *writer, Error *error) {
  if (!flush_running(totals, writer, error)) return false;
  PartialTotal sum = {0};
  for (const PartialTotal *part; (part = sorter_next(totals->spilled, error));) {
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
  sorter_destroy(totals->spilled);
  free_running(totals);
}
