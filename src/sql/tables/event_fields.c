#include "sql/tables/event_fields.h"

#include "base/numbers.h"
#include "store/tracefile/event_args.h"

// Every reader has the same parameters, and few need them all.
#define UNUSED __attribute__((unused))
#define READER(name)                                                                          \
  static Value name(UNUSED const EventScan *event, UNUSED int column, UNUSED Buffer *scratch, \
                    UNUSED Error *error)

Value read_integer(const EventScan *event, int column, UNUSED Buffer *scratch, Error *error) {
  return integer_value(event_column(event, column, error));
}

READER(read_absent) { return NULL_VALUE; }
READER(read_id) { return integer_value(event_id(event)); }
READER(read_owner) { return id_value(event->block->info->owner); }
READER(read_unless_zero) { return id_value(event_column(event, column, error)); }

READER(read_time) { return time_value(event_column(event, column, error)); }

READER(read_number) {
  return number_from_columns(event_column(event, column, error),
                             event_column(event, column + 1, error));
}

READER(read_name) {
  int64_t stack = event_column(event, SLICE_STACK, error);
  return stack ? text_value(stack_name(&event->trace->stacks, stack)) : NULL_VALUE;
}

READER(read_category) {
  int64_t stack = event_column(event, SLICE_STACK, error);
  return stack ? text_value(stack_category(&event->trace->stacks, stack)) : NULL_VALUE;
}

READER(read_dur_or_minus_one) {
  bool unfinished = event_column(event, SLICE_UNFINISHED, error);
  return integer_value(unfinished ? -1 : event_column(event, SLICE_DUR, error));
}

READER(read_args) {
  return args_of_slice(event, scratch, error) ? text_value(buffer_text(scratch)) : NULL_VALUE;
}

READER(read_arg_set_id) { return id_value(slice_has_args(event, error) ? event_id(event) : 0); }

static Details times_in(const EventScan *event, int column, Error *error) {
  Details times;
  details_times(event->trace->details, event_column(event, column, error), &times, error);
  return times;
}

READER(read_thread_ts) { return time_value(times_in(event, SLICE_DETAILS, error).thread_ts); }

READER(read_thread_dur) {
  Details begin = times_in(event, SLICE_DETAILS, error);
  int64_t end = times_in(event, SLICE_END_DETAILS, error).thread_ts;
  if (begin.thread_ts != NO_TIME && end != NO_TIME) {
    return integer_value(saturating_subtract(end, begin.thread_ts));
  }
  return time_value(begin.thread_dur);
}

READER(read_labels) {
  args_of_details(event->trace, event_column(event, SAMPLE_LABELS, error), scratch, error);
  return scratch->size ? text_value(buffer_text(scratch)) : string_value("{}");
}

READER(read_heap) {
  return text_value(trace_heap_name(event->trace, event_column(event, column, error)));
}

READER(read_origin) {
  int64_t origin = event_column(event, column, error);
  return id_value(origin > 0 ? origin - 1 : 0);
}

READER(read_flow_id) {
  return integer_value(event->kind == EVENTS_FLOWS ? event_id(event)
                                                   : event_column(event, FLOW_BY_END_ID, error));
}

READER(read_flow_slice) {
  int reversed = column == FLOW_OUT ? FLOW_BY_END_OUT : FLOW_BY_END_IN;
  return integer_value(event_column(event, event->kind == EVENTS_FLOWS ? column : reversed, error));
}

static const EventField SLICE_FIELDS[] = {
    {"id", read_id, 0, PUSHDOWN_ID},
    {"ts", read_integer, SLICE_TS, PUSHDOWN_KEY},
    {"track_id", read_owner, 0, PUSHDOWN_OWNER},
    {"parent_id", read_unless_zero, SLICE_PARENT, PUSHDOWN_PARENT},
    {"dur", read_integer, SLICE_DUR, PUSHDOWN_DUR},
    {"self_dur", read_integer, SLICE_SELF_DUR, PUSHDOWN_INTEGER},
    {"depth", read_integer, SLICE_DEPTH, PUSHDOWN_SMALL_INTEGER},
    {"stack_id", read_integer, SLICE_STACK, PUSHDOWN_STACK},
    {"unfinished", read_integer, SLICE_UNFINISHED, PUSHDOWN_SMALL_INTEGER},
    {"name", read_name, SLICE_STACK, PUSHDOWN_NAME},
    {"category", read_category, SLICE_STACK, PUSHDOWN_CATEGORY},
    {"args", read_args, 0, PUSHDOWN_NONE},
    {"dur_or_minus_one", read_dur_or_minus_one, SLICE_DUR, PUSHDOWN_FINISHED_DUR},
    {"arg_set_id", read_arg_set_id, 0, PUSHDOWN_ID},
    {"thread_ts", read_thread_ts, 0, PUSHDOWN_NONE},
    {"thread_dur", read_thread_dur, 0, PUSHDOWN_NONE},
    {"absent", read_absent, 0, PUSHDOWN_NONE},
    {0},
};

static const EventField COUNTER_FIELDS[] = {
    {"id", read_id, 0, PUSHDOWN_ID},
    {"ts", read_integer, COUNTER_TS, PUSHDOWN_KEY},
    {"track_id", read_owner, 0, PUSHDOWN_OWNER},
    {"value", read_number, COUNTER_VALUE, PUSHDOWN_NONE},
    {0},
};

static const EventField SAMPLE_FIELDS[] = {
    {"id", read_id, 0, PUSHDOWN_ID},
    {"ts", read_time, SAMPLE_TS, PUSHDOWN_KEY},
    {"thread_id", read_owner, 0, PUSHDOWN_OWNER},
    {"stack_id", read_unless_zero, SAMPLE_STACK, PUSHDOWN_STACK},
    {"metric_id", read_integer, SAMPLE_METRIC, PUSHDOWN_SMALL_INTEGER},
    {"value", read_number, SAMPLE_VALUE, PUSHDOWN_NONE},
    {"labels", read_labels, 0, PUSHDOWN_NONE},
    {0},
};

static const EventField ALLOCATION_FIELDS[] = {
    {"id", read_id, 0, PUSHDOWN_ID},
    {"ts", read_time, ALLOCATION_TS, PUSHDOWN_KEY},
    {"thread_id", read_owner, 0, PUSHDOWN_OWNER},
    {"stack_id", read_unless_zero, ALLOCATION_STACK, PUSHDOWN_STACK},
    {"bytes", read_integer, ALLOCATION_BYTES, PUSHDOWN_INTEGER},
    {"address", read_unless_zero, ALLOCATION_ADDRESS, PUSHDOWN_NONE},
    {"heap", read_heap, ALLOCATION_HEAP, PUSHDOWN_NONE},
    {"origin_stack_id", read_origin, ALLOCATION_ORIGIN, PUSHDOWN_NONE},
    {"origin_thread_id", read_unless_zero, ALLOCATION_ORIGIN_THREAD, PUSHDOWN_SMALL_INTEGER},
    {0},
};

static const EventField FLOW_FIELDS[] = {
    {"id", read_flow_id, 0, PUSHDOWN_ID},
    {"slice_out", read_flow_slice, FLOW_OUT, PUSHDOWN_KEY},
    {"slice_in", read_flow_slice, FLOW_IN, PUSHDOWN_FLOW_END},
    {0},
};

uint32_t field_columns(const EventField *field) {
  if (field->read == read_id || field->read == read_flow_id || field->read == read_owner ||
      field->read == read_absent) {
    return 0;
  }
  if (field->read == read_dur_or_minus_one) return 1U << SLICE_DUR | 1U << SLICE_UNFINISHED;
  if (field->read == read_arg_set_id) return 1U << SLICE_HAS_ARGS;
  if (field->read == read_number) return 3U << field->column;
  bool is_one_column = field_is_stored_integer(field) || field_is_of_frame(field) ||
                       field->read == read_unless_zero || field->read == read_flow_slice ||
                       field->read == read_heap || field->read == read_origin;
  return is_one_column ? 1U << field->column : NOT_IN_COLUMNS;
}

const EventSchema EVENT_SCHEMAS[] = {
    {"slice_events", EVENTS_SLICES, SLICE_FIELDS},
    {"counter_events", EVENTS_COUNTERS, COUNTER_FIELDS},
    {"sample_events", EVENTS_SAMPLES, SAMPLE_FIELDS},
    {"allocation_events", EVENTS_ALLOCATIONS, ALLOCATION_FIELDS},
    {"flow_events", EVENTS_FLOWS, FLOW_FIELDS},
    {0},
};
