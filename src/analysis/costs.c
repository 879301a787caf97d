#include "analysis/costs.h"

#include "analysis/range_costs.h"

static bool add_slice_totals(const Scope *scope, bool of_overflow, CostQueue *costs, Error *error) {
  PackedPage page = packed_page(scope->trace->packed, TABLE_slice_totals);
  bool ok = true;
  while (ok && packed_page_next(&page)) {
    const int64_t *tracks = packed_integers(&page, COLUMN_OF(slice_totals, track_id), error);
    const int64_t *stacks = packed_integers(&page, COLUMN_OF(slice_totals, stack_id), error);
    const int64_t *counts = packed_integers(&page, COLUMN_OF(slice_totals, count), error);
    const int64_t *selfs = packed_integers(&page, COLUMN_OF(slice_totals, self_dur), error);
    ok = tracks && stacks && counts && selfs && progress_update(scope->progress, 0, error);
    for (size_t row = 0; ok && row < page.count; row++) {
      ok = !includes_call_stack(scope, tracks[row], of_overflow) ||
           cost_queue_add(costs, stacks[row], selfs[row], counts[row], error);
    }
  }
  packed_page_free(&page);
  return ok;
}

bool may_have_slice_costs(const Scope *scope, bool of_overflow) {
  for (size_t id = 1; id < BUFFER_COUNT(ScopeEntry, &scope->tracks); id++) {
    if (includes_call_stack(scope, (int64_t)id, of_overflow)) return true;
  }
  return false;
}

bool costs_of_slices(const Scope *scope, bool of_overflow, CostSink sink, Error *error) {
  if (!may_have_slice_costs(scope, of_overflow)) return true;
  CostQueue costs = {scope, sink, .has_counts = true};
  return (selection_has_range(scope->selection)
              ? add_range_costs(scope, of_overflow, &costs, error)
              : add_slice_totals(scope, of_overflow, &costs, error)) &&
         cost_queue_flush(&costs, error);
}

static bool add_stack_totals_page(const Scope *scope, PackedPage *page, CostQueue *costs,
                                  Error *error) {
  const int64_t *metrics = packed_integers(page, COLUMN_OF(stack_totals, metric_id), error);
  if (!metrics) return false;
  size_t row = 0;
  while (row < page->count && metrics[row] != scope->metric.id) row++;
  if (row == page->count) return true;
  const int64_t *threads = packed_integers(page, COLUMN_OF(stack_totals, thread_id), error);
  const int64_t *stacks = packed_integers(page, COLUMN_OF(stack_totals, stack_id), error);
  const PackedColumn *values = packed_column(page, COLUMN_OF(stack_totals, value), error);
  bool ok = threads && stacks && values;
  for (; ok && row < page->count; row++) {
    if (metrics[row] != scope->metric.id || !scope_includes(&scope->threads, threads[row]))
      continue;
    Value value = packed_value(values, row);
    if (value.type == VALUE_INTEGER)
      ok = cost_queue_add(costs, stacks[row], value.integer, 0, error);
    if (value.type == VALUE_REAL) ok = cost_queue_add_real(costs, stacks[row], value.real, error);
  }
  return ok;
}

static bool add_stack_totals(const Scope *scope, CostQueue *costs, Error *error) {
  PackedPage page = packed_page(scope->trace->packed, TABLE_stack_totals);
  bool ok = true;
  while (ok && packed_page_next(&page)) {
    ok = add_stack_totals_page(scope, &page, costs, error) &&
         progress_update(scope->progress, 0, error);
  }
  packed_page_free(&page);
  return ok;
}

// A scan of samples or allocations, which calls `visit` for those from `start` up to `end`.
typedef struct {
  const Scope *scope;
  int64_t start;
  int64_t end;
  int64_t metric;
  SampleVisitor visit;
  void *context;
} Scan;

// An event without a timestamp is an error if there is a time range.
static bool is_in_range(const Scan *scan, int64_t ts, Error *error) {
  if (ts != NO_TIME) return ts >= scan->start && ts < scan->end;
  return (scan->start == INT64_MIN && scan->end == INT64_MAX) ||
         FAIL(error, ERROR_USAGE, "the metric %s has no timestamps, so it has no time range",
              scan->scope->metric.name);
}

static bool scan_samples(const Scan *scan, const int64_t *const *columns, const BlockInfo *info,
                         Error *error) {
  for (size_t row = 0; row < info->count && !error_occurred(error); row++) {
    int64_t ts = columns[SAMPLE_TS][row];
    int64_t stack = columns[SAMPLE_STACK][row];
    if (columns[SAMPLE_METRIC][row] == scan->metric && is_in_range(scan, ts, error) &&
        check_stack(scan->scope, stack, error)) {
      Value value = number_from_columns(columns[SAMPLE_VALUE][row], columns[SAMPLE_IS_REAL][row]);
      scan->visit(scan->context, ts, stack, amount_of(value), error);
    }
  }
  return !error_occurred(error);
}

// Live bytes are those allocated in the time range and not freed before its end.
static bool scan_allocations(const Scan *scan, const int64_t *const *columns, const BlockInfo *info,
                             Error *error) {
  const Scope *scope = scan->scope;
  bool is_live = scope_metric_is(scope, "live_bytes");
  for (size_t row = 0; row < info->count && !error_occurred(error); row++) {
    int64_t ts = columns[ALLOCATION_TS][row];
    int64_t bytes = columns[ALLOCATION_BYTES][row];
    bool is_free = bytes < 0;
    int64_t stack = is_free ? columns[ALLOCATION_ORIGIN][row] - 1 : columns[ALLOCATION_STACK][row];
    int64_t thread = is_free ? columns[ALLOCATION_ORIGIN_THREAD][row] : info->owner;
    if ((is_live || !is_free) && scope_includes(&scope->threads, thread) &&
        scope_includes(&scope->heaps, columns[ALLOCATION_HEAP][row]) &&
        is_in_range(scan, ts, error) &&
        saturating_subtract(ts, columns[ALLOCATION_LIFETIME][row]) >= scan->start &&
        check_stack(scope, stack, error)) {
      scan->visit(scan->context, ts, stack, (Amount)bytes, error);
    }
  }
  return !error_occurred(error);
}

static bool scan_blocks(const Scan *scan, EventKind kind, BlockRange blocks, Error *error) {
  bool of_samples = kind == EVENTS_SAMPLES;
  int column_count = of_samples ? (int)SAMPLE_LABELS : (int)ALLOCATION_COLUMNS;
  bool ok = true;
  for (; ok && blocks.at < blocks.end; blocks.at++) {
    const BlockInfo *info = blocks.at;
    if (info->first_key != NO_TIME &&
        (info->first_key >= scan->end || info->last_key < scan->start))
      continue;
    Block *block = block_acquire(scan->scope->trace->blocks, kind, info, error);
    const int64_t *columns[BLOCK_COLUMNS] = {0};
    ok = block != NULL;
    for (int column = 0; ok && column < column_count; column++) {
      ok = (columns[column] = block_column(block, column, error)) != NULL;
    }
    ok = ok && (of_samples ? scan_samples : scan_allocations)(scan, columns, info, error) &&
         progress_update(scan->scope->progress, 0, error);
    block_release(block);
  }
  return ok;
}

static BlockRange samples_of(const Scope *scope, int64_t thread) {
  return block_index_owner(&scope->trace->indexes[EVENTS_SAMPLES], thread);
}

bool visit_samples(const Scope *scope, int64_t thread, int64_t metric, SampleVisitor visit,
                   void *context, Error *error) {
  Scan scan = {scope, scope->selection->start, scope->selection->end, metric, visit, context};
  return scan_blocks(&scan, EVENTS_SAMPLES, samples_of(scope, thread), error);
}

// A sample's value is an int64_t or a double, so one of the two holds it exactly.
static bool charge_sample(void *costs, int64_t ts, int64_t stack, Amount value, Error *error) {
  (void)ts;
  bool is_integer = value >= -0x1p63 && value < 0x1p63 && value == (Amount)(int64_t)value;
  return is_integer ? cost_queue_add(costs, stack, (int64_t)value, 0, error)
                    : cost_queue_add_real(costs, stack, (double)value, error);
}

static bool add_samples(const Scope *scope, int64_t end, CostQueue *costs, Error *error) {
  const Selection *selection = scope->selection;
  bool of_memory = scope_is_of_allocations(scope);
  bool filters_heaps = of_memory && selection_has(selection, MATCH_HEAP);
  if (selection->start == INT64_MIN && end == INT64_MAX && !filters_heaps) {
    return add_stack_totals(scope, costs, error);
  }
  Scan scan = {scope, selection->start, end, scope->metric.id, charge_sample, costs};
  for (int64_t id = 1; !filters_heaps && (size_t)id < BUFFER_COUNT(ScopeEntry, &scope->threads);
       id++) {
    if (scope_includes(&scope->threads, id) &&
        !scan_blocks(&scan, EVENTS_SAMPLES, samples_of(scope, id), error)) {
      return false;
    }
  }
  return !of_memory ||
         scan_blocks(&scan, EVENTS_ALLOCATIONS,
                     block_index_all(&scope->trace->indexes[EVENTS_ALLOCATIONS]), error);
}

bool costs_of_samples(const Scope *scope, int64_t end, CostSink sink, Error *error) {
  CostQueue costs = {scope, sink, .has_counts = false};
  return add_samples(scope, end, &costs, error) && cost_queue_flush(&costs, error);
}
