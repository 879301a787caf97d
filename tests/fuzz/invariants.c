#include "invariants.h"

#include <assert.h>

#include "exercise.h"
#include "harness.h"

static const int64_t *column_of(Block *block, int column) {
  Error error = {0};
  const int64_t *values = block_column(block, column, &error);
  REQUIRE_OK(&error);
  return values;
}

static void require_strict_details(Trace *trace, int64_t id) {
  Error error = {0};
  Buffer json = {0};
  details_json(trace->details, id, &json, &error);
  REQUIRE_OK(&error);
  require_json_or_nothing(buffer_text(&json));
  buffer_free(&json);
}

static void require_time_in_bounds(const Trace *trace, int64_t ts) {
  REQUIRE(ts >= trace->start_ts && ts <= trace->end_ts);
}

static void require_stack_or_none(const Trace *trace, int64_t id) {
  REQUIRE(!id || stack_table_has(&trace->stacks, id));
}

// FunctionTrace's times are coarse and are stored unchanged, so a call may outlast its caller.
static bool may_outlast_callers(Trace *trace) {
  int64_t count;
  return db_get_integer(trace->db, "SELECT count(*) FROM sources WHERE format = 'functiontrace'",
                        &count, &(Error){0}) &&
         count;
}

static void require_valid_slice(Trace *trace, Block *block, size_t row) {
  int64_t dur = column_of(block, SLICE_DUR)[row];
  int64_t self_dur = column_of(block, SLICE_SELF_DUR)[row];
  REQUIRE(dur >= 0 && self_dur <= dur);
  REQUIRE(self_dur >= 0 || may_outlast_callers(trace));
  require_time_in_bounds(trace, column_of(block, SLICE_TS)[row]);
  require_time_in_bounds(trace, column_of(block, SLICE_TS)[row] + dur);
  REQUIRE(!column_of(block, SLICE_PARENT)[row] == !column_of(block, SLICE_DEPTH)[row]);
  require_strict_details(trace, column_of(block, SLICE_DETAILS)[row]);
  require_strict_details(trace, column_of(block, SLICE_END_DETAILS)[row]);
}

static void require_valid_event(Trace *trace, EventKind kind, Block *block, size_t row) {
  int64_t key = column_of(block, KEY_COLUMN)[row];
  REQUIRE(!row || key >= column_of(block, KEY_COLUMN)[row - 1]);
  if (kind == EVENTS_SLICES) {
    require_valid_slice(trace, block, row);
  } else if (kind == EVENTS_FLOWS || kind == EVENTS_FLOWS_BY_END) {
    REQUIRE(key >= 1 && key <= trace->indexes[EVENTS_SLICES].event_count);
  } else if (key != NO_TIME) {
    require_time_in_bounds(trace, key);
  }
  if (kind == EVENTS_SAMPLES) {
    REQUIRE(column_of(block, SAMPLE_METRIC)[row] > 0);
    require_stack_or_none(trace, column_of(block, SAMPLE_STACK)[row]);
    require_strict_details(trace, column_of(block, SAMPLE_LABELS)[row]);
  } else if (kind == EVENTS_ALLOCATIONS) {
    REQUIRE(trace_heap_name(trace, column_of(block, ALLOCATION_HEAP)[row]).data);
    require_stack_or_none(trace, column_of(block, ALLOCATION_STACK)[row]);
  }
}

void require_valid_trace(const char *path, Text input) {
  Error error = {0};
  Trace *trace = trace_open(path, &error);
  if (trace && trace_verify(trace, &error)) stack_table_load(&trace->stacks, &error);
  REQUIRE_OK(&error);
  assert(trace);
  for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    for (BlockRange rest = block_index_all(&trace->indexes[kind]); rest.at < rest.end; rest.at++) {
      Block *block = block_acquire(trace->blocks, kind, rest.at, &error);
      REQUIRE(block && rest.at->owner >= (kind < EVENTS_FLOWS));
      for (size_t row = 0; row < rest.at->count; row++) {
        require_valid_event(trace, kind, block, row);
      }
      block_release(block);
    }
  }
  exercise_trace(trace, input, false);
  trace_close(trace);
}

void require_success_or_input_error(bool succeeded, const Error *error) {
  REQUIRE(succeeded != error_occurred(error));
  REQUIRE(succeeded || *error->message);
  if (error->code != ERROR_BAD_INPUT && error->code != ERROR_OVER_LIMIT) REQUIRE_OK(error);
}
