#include "analysis/costs.h"

#include "analysis/block_sums.h"
#include "store/tracefile/column_codec.h"

static bool check_stack(const Scope *scope, int64_t stack, Error *error) {
  return !stack || stack_table_has(&scope->trace->stacks, stack) ||
         FAIL_DAMAGED(error, "an event names a stack that is missing");
}

enum { COST_BATCH_ROWS = 512 };

// Collects costs into batches for a sink.
typedef struct {
  const Scope *scope;
  CostSink sink;
  bool has_counts;
  bool has_reals;
  size_t count;
  int64_t stacks[COST_BATCH_ROWS];
  int64_t selfs[COST_BATCH_ROWS];
  double reals[COST_BATCH_ROWS];
  int64_t counts[COST_BATCH_ROWS];
} CostQueue;

static bool flush_costs(CostQueue *queue, Error *error) {
  CostBatch batch = {queue->count, queue->stacks, queue->selfs,
                     queue->has_reals ? queue->reals : NULL,
                     queue->has_counts ? queue->counts : NULL};
  queue->count = 0;
  queue->has_reals = false;
  return !batch.count || queue->sink.add(queue->sink.context, &batch, error);
}

static inline bool charge(CostQueue *queue, int64_t stack, Value self, int64_t count,
                          Error *error) {
  if (!check_stack(queue->scope, stack, error)) return false;
  size_t row = queue->count++;
  queue->stacks[row] = stack;
  queue->selfs[row] = self.type == VALUE_INTEGER ? self.integer : 0;
  queue->reals[row] = self.type == VALUE_REAL ? self.real : 0;
  queue->counts[row] = count;
  queue->has_reals |= self.type == VALUE_REAL;
  return queue->count < COST_BATCH_ROWS || flush_costs(queue, error);
}

static bool includes_track(const Scope *scope, int64_t id, bool of_overflow) {
  ScopeEntry track = scope_entry(&scope->tracks, id);
  return track.is_included && track.is_call_stack && track.is_overflow == of_overflow;
}

static bool add_slice_totals(const Scope *scope, bool of_overflow, CostQueue *costs, Error *error) {
  sqlite3_stmt *rows =
      db_prepare(scope->trace->db, "SELECT track_id, stack_id, self_dur, count FROM slice_totals",
                 NO_VALUES, error);
  while (db_step(rows, error)) {
    if (!includes_track(scope, sqlite3_column_int64(rows, 0), of_overflow)) continue;
    if (!charge(costs, sqlite3_column_int64(rows, 1), db_column(rows, 2),
                sqlite3_column_int64(rows, 3), error))
      break;
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

static bool is_wholly_selected(const Selection *selection, const BlockInfo *info) {
  return info->first_key >= selection->start && info->latest_end < selection->end;
}

// For a block that is partly in the time range: adds the part of each slice that is inside or, with
// `subtracts`, subtracts the part that is outside.
static bool add_partial_block(const Scope *scope, const BlockInfo *info, bool subtracts,
                              SliceSum *sums, Error *error) {
  Block *block = block_acquire(scope->trace->blocks, EVENTS_SLICES, info, error);
  if (!block) return false;
  const int64_t *stacks = block_column(block, SLICE_STACK, error);
  const int64_t *durs = block_column(block, SLICE_DUR, error);
  const int64_t *starts = block_column(block, SLICE_TS, error);
  bool ok = stacks && durs && starts;
  for (size_t row = 0; ok && row < info->count; row++) {
    int64_t ts = starts[row];
    int64_t end = saturating_add(ts, durs[row]);
    SliceSum added = {0};
    if (clip_slice(scope->selection, &ts, &end))
      added = (SliceSum){saturating_subtract(end, ts), 1};
    if (subtracts) added = (SliceSum){wrapping_subtract(added.dur, durs[row]), added.count - 1};
    slice_sum_add(&sums[stacks[row]], added);
  }
  block_release(block);
  return ok && progress_update(scope->progress, 0, error);
}

static bool selects_most_blocks(const Scope *scope, bool of_overflow) {
  int64_t balance = 0;
  for (BlockRange blocks = block_index_all(&scope->trace->indexes[EVENTS_SLICES]);
       blocks.at < blocks.end; blocks.at++) {
    if (!includes_track(scope, blocks.at->owner, of_overflow)) continue;
    balance += is_wholly_selected(scope->selection, blocks.at) -
               !block_may_be_selected(scope->selection, blocks.at);
  }
  return balance > 0;
}

// Fills `sums` with the stored totals. Returns false, with `sums` zeroed, if a total overflows 64
// bits.
static bool start_from_totals(const Scope *scope, bool of_overflow, Buffer *sums, Error *error) {
  sqlite3_stmt *rows =
      db_prepare(scope->trace->db, "SELECT track_id, stack_id, dur, count FROM slice_totals",
                 NO_VALUES, error);
  bool fits = true;
  while (fits && db_step(rows, error) && check_stack(scope, sqlite3_column_int64(rows, 1), error)) {
    if (!includes_track(scope, sqlite3_column_int64(rows, 0), of_overflow)) continue;
    SliceSum *sum = BUFFER_ITEMS(SliceSum, sums) + sqlite3_column_int64(rows, 1);
    slice_sum_add(sum, (SliceSum){sqlite3_column_int64(rows, 2), sqlite3_column_int64(rows, 3)});
    fits = sum->dur < INT64_MAX;
  }
  sqlite3_finalize(rows);
  if (!fits) memset(sums->data, 0, sums->size);
  return fits;
}

// Either adds up the blocks inside the time range, or subtracts those outside it from the stored
// totals, whichever reads fewer blocks.
static bool add_clipped_slices(const Scope *scope, bool of_overflow, CostQueue *costs,
                               Error *error) {
  Trace *trace = scope->trace;
  if (!stack_table_load(&trace->stacks, error)) return false;
  Buffer sums = {0};
  if (!buffer_zero_extend(&sums, (stack_count(&trace->stacks) + 1) * sizeof(SliceSum)))
    return FAIL_MEMORY(error);
  bool subtracts = selects_most_blocks(scope, of_overflow) &&
                   start_from_totals(scope, of_overflow, &sums, error);
  bool ok = !error_occurred(error);
  Buffer whole = {0};
  for (BlockRange blocks = block_index_all(&trace->indexes[EVENTS_SLICES]);
       ok && blocks.at < blocks.end; blocks.at++) {
    if (!includes_track(scope, blocks.at->owner, of_overflow)) continue;
    bool is_inside = is_wholly_selected(scope->selection, blocks.at);
    if (!is_inside && block_may_be_selected(scope->selection, blocks.at)) {
      ok = add_partial_block(scope, blocks.at, subtracts, BUFFER_ITEMS(SliceSum, &sums), error);
    } else if (is_inside != subtracts) {
      ok = BUFFER_PUSH(&whole, *blocks.at) || FAIL_MEMORY(error);
    }
  }
  ok = ok &&
       sum_blocks(trace, &whole, subtracts, BUFFER_ITEMS(SliceSum, &sums), scope->progress, error);
  buffer_free(&whole);
  // A stack's self time is the duration of its slices minus that of their children.
  for (size_t id = 1; ok && id < BUFFER_COUNT(SliceSum, &sums); id++) {
    SliceSum sum = BUFFER_ITEMS(SliceSum, &sums)[id];
    uint32_t parent = stack_entry(&trace->stacks, (int64_t)id)->parent;
    if (!sum.dur && !sum.count) continue;
    ok = charge(costs, (int64_t)id, integer_value(sum.dur), sum.count, error) &&
         (!parent ||
          charge(costs, parent, integer_value(saturating_subtract(0, sum.dur)), 0, error));
  }
  buffer_free(&sums);
  return ok;
}

bool may_have_slice_costs(const Scope *scope, bool of_overflow) {
  for (size_t id = 1; id < BUFFER_COUNT(ScopeEntry, &scope->tracks); id++) {
    if (includes_track(scope, (int64_t)id, of_overflow)) return true;
  }
  return false;
}

bool costs_of_slices(const Scope *scope, bool of_overflow, CostSink sink, Error *error) {
  if (!may_have_slice_costs(scope, of_overflow)) return true;
  CostQueue costs = {scope, sink, .has_counts = true};
  return (selection_has_range(scope->selection)
              ? add_clipped_slices(scope, of_overflow, &costs, error)
              : add_slice_totals(scope, of_overflow, &costs, error)) &&
         flush_costs(&costs, error);
}

static bool add_stack_totals(const Scope *scope, CostQueue *costs, Error *error) {
  sqlite3_stmt *rows = db_prepare(
      scope->trace->db, "SELECT thread_id, stack_id, value FROM stack_totals WHERE metric_id = ?",
      VALUES(integer_value(scope->metric.id)), error);
  while (db_step(rows, error)) {
    if (!scope_includes(&scope->threads, sqlite3_column_int64(rows, 0))) continue;
    if (!charge(costs, sqlite3_column_int64(rows, 1), db_column(rows, 2), 0, error)) break;
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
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
  return charge(costs, stack,
                is_integer ? integer_value((int64_t)value) : real_value((double)value), 0, error);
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

bool may_have_sample_costs(const Scope *scope) {
  const BlockIndex *indexes = scope->trace->indexes;
  return indexes[EVENTS_SAMPLES].event_count || indexes[EVENTS_ALLOCATIONS].event_count;
}

bool costs_of_samples(const Scope *scope, int64_t end, CostSink sink, Error *error) {
  if (!may_have_sample_costs(scope)) return true;
  CostQueue costs = {scope, sink, .has_counts = false};
  return add_samples(scope, end, &costs, error) && flush_costs(&costs, error);
}
