// Replays FunctionTrace's calls. FunctionTrace writes one sample for each call, in order of entry,
// with the call's total duration as the weight. Its times are 32-bit floats, too coarse to show how
// calls nest, so nesting is derived from the order of the rows and their stacks.
#include "formats/firefox/events.h"

typedef struct {
  StackId stack;
  uint32_t depth;
} OpenCall;

typedef struct {
  const FirefoxContext *context;
  TrackId track;
  int64_t end;  // ends the calls that never returned; if NO_TIME, computed on first use
  Buffer open;  // OpenCall: the latest call and its callers, innermost last
  Call call;    // the latest call
} Calls;

static int64_t latest_time(const FirefoxContext *context) {
  FirefoxTimes times = firefox_times(&context->thread->samples, context->shift);
  ColumnCursor weights = column_read(&context->thread->samples.weight);
  int64_t latest = NO_TIME;
  while (times.cells.left) {
    int64_t ts = firefox_next_time(&times);
    int64_t dur = max_int64(cell_time(column_next(&weights)), 0);
    if (ts != NO_TIME) latest = max_int64(latest, saturating_add(ts, dur));
  }
  COLUMN_CURSORS_FREE(&times.cells, &weights);
  return latest;
}

static inline int64_t duration_of(Calls *calls, Cell weight) {
  int64_t ts = calls->call.ts;
  if (weight.form == CELL_NULL) {
    if (calls->end == NO_TIME) calls->end = latest_time(calls->context);
    return firefox_duration(ts, calls->end);
  }
  int64_t dur = cell_time(weight);
  int64_t end;
  if (dur >= 0 && !__builtin_add_overflow(ts, dur, &end)) return dur;
  firefox_warn(calls->context, WARNING_BAD_DURATION);
  return 0;
}

// Pushes a call and returns its stack. That is the row's own stack, unless a caller's row is
// missing.
static inline StackId enter(Calls *calls, const FirefoxStack *row) {
  const OpenCall *caller;
  while ((caller = BUFFER_LAST(OpenCall, &calls->open)) && caller->depth >= row->depth) {
    calls->open.size -= sizeof *caller;
  }
  StackId parent = caller ? caller->stack : 0;
  OpenCall entered = {row->stack, row->depth};
  if (parent != row->parent) {
    firefox_warn(calls->context, WARNING_CUT_STACK);
    entered.stack = reading_stack(calls->context->reading, parent, row->frame);
  }
  if (!BUFFER_PUSH(&calls->open, entered)) return FAIL_MEMORY(calls->context->reading->error);
  return entered.stack;
}

static inline void add_call(Calls *calls, const FirefoxStack *row, int64_t ts, Cell weight) {
  const Reading *reading = calls->context->reading;
  Call *call = &calls->call;
  call->stack = enter(calls, row);
  if (ts < call->ts) firefox_warn(calls->context, WARNING_TIME_WENT_BACK);
  call->ts = max_int64(call->ts, ts);
  call->dur = duration_of(calls, weight);
  call->depth = BUFFER_COUNT(OpenCall, &calls->open) - 1;
  call->frame = row->frame;
  call->unfinished = weight.form == CELL_NULL;
  builder_call(reading->builder, calls->track, call, reading->error);
}

void firefox_add_calls(const FirefoxContext *context) {
  const Reading *reading = context->reading;
  const FirefoxSamples *table = &context->thread->samples;
  FirefoxTimes times = firefox_times(table, context->shift);
  ColumnCursor stacks = column_read(&table->stack);
  ColumnCursor weights = column_read(&table->weight);
  Calls calls = {context, .end = context->thread->shutdown_time, .call = {.ts = NO_TIME}};
  if (stacks.left) {
    calls.track =
        topology_thread_track(builder_topology(reading->builder), context->id, reading->error);
  }
  if (times.cells.left != stacks.left || weights.left != stacks.left) {
    firefox_warn(context, WARNING_UNEQUAL_COLUMNS);
  }
  while (stacks.left && times.cells.left && weights.left && !error_occurred(reading->error)) {
    const FirefoxStack *row = firefox_stack_row(context->stacks, cell_index(column_next(&stacks)));
    int64_t ts = firefox_next_time(&times);
    Cell weight = column_next(&weights);
    if (row && ts != NO_TIME) {
      add_call(&calls, row, ts, weight);
    } else {
      firefox_warn(context, WARNING_BAD_RECORD);
    }
  }
  COLUMN_CURSORS_FREE(&times.cells, &stacks, &weights);
  buffer_free(&calls.open);
}
