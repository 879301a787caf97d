#include "builder/builder.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "builder/boundaries.h"
#include "builder/dictionary_tables.h"
#include "builder/nesting.h"

typedef struct {
  int64_t track;
  int64_t row[COUNTER_COLUMNS];
} CounterRecord;

struct Builder {
  BuildState state;
  Source source;
  Sorter *slices;
  Sorter *counters;
  Samples samples;
  SliceQueue queue;
  Nester *nester;
  Boundaries boundaries;
  Flows flows;
  Allocations allocations;
  bool has_events;
  bool has_empty_slices;  // other than pairs
  bool has_begins;        // other than async ones
  bool has_call_graph;
};

Builder *builder_create(const char *path, SortSpace space, Warnings *warnings, Progress *progress,
                        Error *error) {
  Builder *builder = allocate(sizeof *builder, error);
  if (!builder) return NULL;
  BuildState *state = &builder->state;
  *state = (BuildState){.topology = {.dictionary = &state->dictionary},
                        .writer = trace_writer_create(path, error),
                        .warnings = warnings,
                        .progress = progress,
                        .space = space,
                        .first_ts = INT64_MAX,
                        .last_ts = INT64_MIN};
  builder->slices =
      sorter_create(&state->space, sizeof(SliceRecord), SLICE_RECORD_KEY_WORDS, error);
  builder->counters = sorter_create(&state->space, sizeof(CounterRecord), 2, error);

  builder->queue = (SliceQueue){state, .allocations = &builder->allocations};
  builder->nester = nester_create(state, &builder->flows, &builder->queue, error);
  builder->source.clock_base = NO_TIME;
  if (stack_totals_open(&state->totals, &state->space, error) &&
      samples_open(&builder->samples, state, error) &&
      boundaries_open(&builder->boundaries, state, &builder->flows, error) &&
      flows_open(&builder->flows, state, error) &&
      allocations_open(&builder->allocations, state, error)) {
    return builder;
  }
  builder_destroy(builder);
  return NULL;
}

Source *builder_source(Builder *builder) { return &builder->source; }
Dictionary *builder_dictionary(Builder *builder) { return &builder->state.dictionary; }
Topology *builder_topology(Builder *builder) { return &builder->state.topology; }
Metrics *builder_metrics(Builder *builder) { return &builder->state.metrics; }
const SortSpace *builder_space(const Builder *builder) { return &builder->state.space; }

ThreadId builder_thread(Builder *builder, Value pid, Value tid, Text name, Error *error) {
  Topology *topology = builder_topology(builder);
  ThreadId thread = topology_thread(topology, topology_process(topology, pid, error), tid, error);
  if (thread && name.data) {
    topology_thread_at(topology, thread)->name =
        dictionary_string(topology->dictionary, name, error);
  }
  return error_occurred(error) ? 0 : thread;
}

static void extend_bounds(BuildState *state, int64_t start, int64_t end) {
  state->first_ts = min_int64(state->first_ts, start);
  state->last_ts = max_int64(state->last_ts, end);
}

static inline DetailsId store_details(Builder *builder, const Details *details, Error *error) {
  if (!details->json.size && details->thread_ts == NO_TIME && details->thread_dur == NO_TIME) {
    return 0;
  }
  return trace_writer_add_details(builder->state.writer, details, error);
}

// Adds the event's flow point, if it has one. Returns the flag to set on its slice.
static inline uint8_t add_flow_point(Builder *builder, const Event *event, Error *error) {
  if (!event->flow.role) return 0;
  flows_add(&builder->flows, event->offset, event->ts, &event->flow, error);
  return CARRIES_FLOW;
}

static inline bool add_slice(Builder *builder, TrackId track, const Event *event, int64_t dur,
                             uint8_t flags, Error *error) {
  extend_bounds(&builder->state, event->ts, event->ts + dur);
  builder->has_events = true;
  if (!dur) builder->has_empty_slices = true;
  FrameId frame =
      dictionary_named_frame(&builder->state.dictionary, event->name, event->category, error);
  flags |= add_flow_point(builder, event, error);
  DetailsId details = store_details(builder, &event->details, error);
  SliceRecord *slice = error_occurred(error) ? NULL : sorter_add_blank(builder->slices, error);
  if (!slice) return false;
  *slice = (SliceRecord){track, event->ts, -dur, event->offset, frame, flags, .details = details};
  return true;
}

bool builder_slice(Builder *builder, TrackId track, const Event *event, int64_t dur, Error *error) {
  return add_slice(builder, track, event, dur, 0, error);
}

bool builder_call(Builder *builder, TrackId track, const Call *call, Error *error) {
  if (call->depth >= MAX_STACK_FRAMES) {
    warnings_add(builder->state.warnings, WARNING_DEEP_STACK, 0);
    return builder_check_cancel(builder, error);
  }
  extend_bounds(&builder->state, call->ts, call->ts + call->dur);
  builder->has_events = true;
  SliceQueue *queue = &builder->queue;
  NestedSlice slice = {call->ts,
                       call->dur,
                       .flags = call->unfinished ? IS_UNFINISHED : 0,
                       .depth = (uint32_t)call->depth,
                       .frame = call->frame,
                       .stack = call->stack};
  return builder_check_cancel(builder, error) &&
         (track == queue->track || slice_queue_switch_track(queue, track, error)) &&
         slice_queue_add(queue, slice, error);
}

bool builder_instant(Builder *builder, TrackId track, const Event *event,
                     const Allocation *allocation, Error *error) {
  if (!allocation) return add_slice(builder, track, event, 0, IS_INSTANT, error);
  return add_slice(builder, track, event, 0, IS_INSTANT | CARRIES_ALLOCATION, error) &&
         allocations_add(&builder->allocations, event->offset, event->ts, allocation, error);
}

static bool make_boundary(Builder *builder, const Event *event, BoundaryKind kind,
                          SliceBoundary *boundary, Error *error) {
  Dictionary *dictionary = &builder->state.dictionary;
  extend_bounds(&builder->state, event->ts, event->ts);
  *boundary = (SliceBoundary){.ts = event->ts, .offset = event->offset, .kind = (uint16_t)kind};
  bool is_end = kind == BOUNDARY_END;
  builder->has_events |= !is_end;
  if (!is_end || event->name.size) {
    boundary->name =
        event->name_id ? event->name_id : dictionary_string(dictionary, event->name, error);
  }
  if (!is_end || event->category.size) {
    boundary->category = event->category_id ? event->category_id
                                            : dictionary_string(dictionary, event->category, error);
  }
  boundary->details = store_details(builder, &event->details, error);
  boundary->flags =
      add_flow_point(builder, event, error) | (kind == BOUNDARY_INSTANT ? IS_INSTANT : 0);
  return !error_occurred(error);
}

bool builder_slice_boundary(Builder *builder, TrackId track, const Event *event, BoundaryKind kind,
                            Error *error) {
  if (kind == BOUNDARY_BEGIN) builder->has_begins = true;
  SliceBoundary *boundary = boundaries_add(&builder->boundaries, track, error);
  return boundary && make_boundary(builder, event, kind, boundary, error);
}

bool builder_async_boundary(Builder *builder, ProcessId process, MatchId id, const Event *event,
                            BoundaryKind kind, Error *error) {
  SliceBoundary boundary;
  return make_boundary(builder, event, kind, &boundary, error) &&
         boundaries_add_async(&builder->boundaries, process, 0, id, &boundary, error);
}

bool builder_lane_boundary(Builder *builder, TrackId track, MatchKey key, const Event *event,
                           BoundaryKind kind, Error *error) {
  SliceBoundary boundary;
  return make_boundary(builder, event, kind, &boundary, error) &&
         boundaries_add_async(&builder->boundaries, 0, track, (MatchId){key, GLOBAL_SCOPE},
                              &boundary, error);
}

bool builder_extra_flow(Builder *builder, const Event *event, const FlowEvent *flow, Error *error) {
  assert(event->flow.role);
  return flows_add(&builder->flows, event->offset, event->ts, flow, error);
}

bool builder_flow_point(Builder *builder, TrackId track, const Event *event, bool takes_next,
                        Error *error) {
  extend_bounds(&builder->state, event->ts, event->ts);
  add_flow_point(builder, event, error);
  // The point sorts before all slices that start at its time if it takes the next, else after them.
  SliceRecord flow_point = {.track = track,
                            .ts = event->ts,
                            .order = takes_next ? INT64_MIN : INT64_MAX,
                            .offset = event->offset,
                            .flags = (takes_next ? BINDS_TO_NEXT : BINDS_TO_ENCLOSING) |
                                     (event->flow.is_launch ? IS_LAUNCH_POINT : 0)};
  return !error_occurred(error) && sorter_add(builder->slices, &flow_point, error);
}

void builder_drop_implied_flows(Builder *builder) { builder->flows.drops_implied = true; }

bool builder_counter(Builder *builder, TrackId track, int64_t ts, Value value, Error *error) {
  extend_bounds(&builder->state, ts, ts);
  builder->has_events = true;
  CounterRecord record = {track, {[COUNTER_TS] = ts}};
  number_to_columns(value, &record.row[COUNTER_VALUE], &record.row[COUNTER_IS_REAL]);
  return !error_occurred(error) && sorter_add(builder->counters, &record, error);
}

bool builder_sample_values(Builder *builder, const Sample *sample, const SampleValue *values,
                           size_t count, Error *error) {
  if (sample->ts != NO_TIME) extend_bounds(&builder->state, sample->ts, sample->ts);
  builder->has_events = true;
  return builder_check_cancel(builder, error) &&
         samples_add(&builder->samples, sample, values, count, error);
}

void builder_expect_sorted_samples(Builder *builder) { builder->samples.are_sorted = true; }

bool builder_sample_series(Builder *builder, const SampleSeries *series, Error *error) {
  extend_bounds(&builder->state, series->times[0], series->times[series->count - 1]);
  builder->has_events = true;
  return !error_occurred(error) && progress_update(builder->state.progress, 0, error) &&
         samples_add_series(&builder->samples, series, error);
}

DetailsId builder_labels(Builder *builder, Text json, Error *error) {
  return trace_writer_add_details(builder->state.writer, &(Details){json, NO_TIME, NO_TIME}, error);
}

bool builder_allocation(Builder *builder, int64_t ts, StackId stack, const Allocation *allocation,
                        Error *error) {
  if (ts != NO_TIME) extend_bounds(&builder->state, ts, ts);
  builder->has_events = true;
  return builder_check_cancel(builder, error) &&
         allocations_add_with_stack(&builder->allocations, ts, stack, allocation, error);
}

bool builder_allocation_series(Builder *builder, const AllocationSeries *series, Error *error) {
  extend_bounds(&builder->state, series->times[0], series->times[series->count - 1]);
  builder->has_events = true;
  return builder_check_cancel(builder, error) &&
         allocations_add_series(&builder->allocations, series, error);
}

static Value function_of(const Builder *builder, FrameId frame) {
  return id_value(dictionary_function_of(&builder->state.dictionary, frame));
}

static bool add_function_total(Builder *builder, FrameId frame, MetricId metric, int64_t self,
                               Value total, Error *error) {
  builder->has_call_graph = true;
  StoredRow row =
      STORED_ROW(function_totals, .source_id = id_value(ONLY_SOURCE),
                 .function_id = function_of(builder, frame), .metric_id = id_value(metric),
                 .self = integer_value(self), .total = total);
  return trace_writer_insert(builder->state.writer, row, error);
}

bool builder_function_total(Builder *builder, FrameId frame, MetricId metric, int64_t self,
                            int64_t total, Error *error) {
  return add_function_total(builder, frame, metric, self, integer_value(total), error);
}

bool builder_function_count(Builder *builder, FrameId frame, MetricId metric, int64_t count,
                            Error *error) {
  return add_function_total(builder, frame, metric, count, NULL_VALUE, error);
}

bool builder_call_edge(Builder *builder, FrameId caller, FrameId callee, MetricId metric,
                       int64_t value, Error *error) {
  StoredRow row = STORED_ROW(call_edges, .source_id = id_value(ONLY_SOURCE),
                             .caller_id = function_of(builder, caller),
                             .callee_id = function_of(builder, callee),
                             .metric_id = id_value(metric), .value = integer_value(value));
  return trace_writer_insert(builder->state.writer, row, error);
}

bool builder_line_total(Builder *builder, FrameId frame, MetricId metric, int64_t self,
                        int64_t in_calls, Error *error) {
  StoredRow row = STORED_ROW(line_totals, .source_id = id_value(ONLY_SOURCE),
                             .frame_id = id_value(frame), .metric_id = id_value(metric),
                             .self = integer_value(self), .in_calls = integer_value(in_calls));
  return trace_writer_insert(builder->state.writer, row, error);
}

bool builder_check_cancel(Builder *builder, Error *error) {
  return !error_occurred(error) && (!build_should_report(&builder->state) ||
                                    progress_update(builder->state.progress, 0, error));
}

bool builder_metadata(Builder *builder, Text key, Value value, Error *error) {
  StoredRow row = STORED_ROW(metadata, .source_id = id_value(ONLY_SOURCE), .key = text_value(key),
                             .value = value);
  return trace_writer_insert(builder->state.writer, row, error);
}

bool builder_source_file(Builder *builder, Text path, Text text, Error *error) {
  StoredRow row = STORED_ROW(_source_files, .source_id = id_value(ONLY_SOURCE),
                             .path = text_value(path), .text = blob_value(text));
  return trace_writer_insert(builder->state.writer, row, error);
}

int64_t builder_last_ts(const Builder *builder) { return builder->state.last_ts; }

bool builder_is_empty(const Builder *builder) {
  return !builder->has_events && !builder->has_call_graph;
}

static bool write_counters(Builder *builder, Error *error) {
  BuildState *state = &builder->state;
  for (const CounterRecord *record;
       (record = build_next_record(state, builder->counters, error));) {
    TrackId track = (TrackId)record->track;
    topology_track_at(&state->topology, track)->event_count++;
    if (!trace_writer_add(state->writer, EVENTS_COUNTERS, track, record->row, error)) break;
  }
  return !error_occurred(error);
}

static bool add_duration_metric(BuildState *state, Error *error) {
  for (TrackId id = 1; id <= BUFFER_COUNT(Track, &state->topology.tracks); id++) {
    const Track *track = topology_track_at(&state->topology, id);
    if (track->kind == TRACK_THREAD && track->event_count) {
      return metrics_add(&state->metrics, TEXT("duration"), TEXT("ns"), error);
    }
  }
  return true;
}

static bool write_events(Builder *builder, Error *error) {
  BuildState *state = &builder->state;
  progress_begin_stage(state->progress, 0.75);
  if (!boundaries_make_slices(&builder->boundaries, builder->slices, error)) return false;
  dictionary_seal(&state->dictionary);
  progress_begin_stage(state->progress, 0.95);
  bool corrects_ties = builder->has_begins && builder->has_empty_slices;
  if (!nester_finish(builder->nester, builder->slices, corrects_ties, error)) return false;
  slice_queue_free(&builder->queue);
  pair_table_seal(&state->dictionary.stacks);
  progress_begin_stage(state->progress, 1);
  return add_duration_metric(state, error) && write_counters(builder, error) &&
         samples_write(&builder->samples, error) && flows_write(&builder->flows, error) &&
         allocations_write(&builder->allocations, error);
}

static bool write_source(const Builder *builder, Error *error) {
  const Source *source = &builder->source;
  StoredRow row =
      STORED_ROW(sources, .id = id_value(ONLY_SOURCE), .name = string_value(source->name),
                 .format = string_value(source->format), .clock_shift = integer_value(0),
                 .has_stacks = integer_value(!builder->has_call_graph),
                 .label = string_value(*source->label ? source->label : NULL),
                 .clock_base = time_value(source->clock_base));
  return trace_writer_insert(builder->state.writer, row, error);
}

bool builder_finish(Builder *builder, Error *error) {
  BuildState *state = &builder->state;
  TraceWriter *writer = state->writer;
  return write_events(builder, error) && dictionary_write(&state->dictionary, writer, error) &&
         topology_write(&state->topology, writer, error) &&
         metrics_write(&state->metrics, writer, error) &&
         stack_totals_write(&state->totals, writer, error) &&
         trace_writer_add_warnings(writer, state->warnings, ONLY_SOURCE, error) &&
         write_source(builder, error) &&
         trace_writer_finish(writer, state->first_ts, state->last_ts, error);
}

void builder_destroy(Builder *builder) {
  if (!builder) return;
  nester_destroy(builder->nester);
  slice_queue_free(&builder->queue);
  allocations_close(&builder->allocations);
  flows_close(&builder->flows);
  boundaries_close(&builder->boundaries);
  samples_close(&builder->samples);
  sorter_destroy(builder->counters);
  sorter_destroy(builder->slices);
  trace_writer_destroy(builder->state.writer);
  stack_totals_close(&builder->state.totals);
  metrics_free(&builder->state.metrics);
  topology_free(&builder->state.topology);
  dictionary_free(&builder->state.dictionary);
  free(builder);
}
