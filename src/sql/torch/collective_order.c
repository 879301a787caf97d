#include "sql/torch/collective_order.h"

#include "base/pair_table.h"

enum { KEY_WORDS = 4 };

typedef struct {
  uint32_t rank_count;
  bool has_repeats;
  bool lacks_steps;  // on some rank
} RunFacts;

// How far the current rank has come in a series.
typedef struct {
  int64_t source;  // 0 before the first
  int64_t batch;
  int64_t serial;  // of this rank's batch, among those of all ranks and series
  Bounds recorded_batches;
  BatchOutline outline;
} SeriesState;

// Counts the collectives of one kind and size in a batch.
typedef struct {
  int64_t serial;
  int64_t count;
} ShapeCount;

typedef struct {
  CollectiveOrder *order;
  Error *error;
  Buffer runs;    // RunFacts, by run
  Buffer states;  // SeriesState, by series
  Interner shapes;
  Buffer shape_counts;  // ShapeCount, by id in `shapes`
  int64_t serial;

  const JobRank *rank;
  int64_t step;  // the latest to begin, or the one before the rank's first
  int64_t step_end;
} Numbering;

static bool describe_runs(const JobRanks *job, Buffer *runs, Error *error) {
  size_t count = BUFFER_COUNT(JobRank, &job->ranks);
  if (!buffer_zero_extend(runs, (count + 1) * sizeof(RunFacts))) return FAIL_MEMORY(error);
  PairTable labels = {0};
  for (size_t i = 0; i < count; i++) {
    const JobRank *rank = BUFFER_ITEMS(JobRank, &job->ranks) + i;
    RunFacts *run = BUFFER_ITEMS(RunFacts, runs) + rank->run;
    uint32_t known = pair_table_count(&labels);
    run->has_repeats |= pair_table_add(&labels, (Pair){rank->run, rank->label}, error) <= known;
    run->lacks_steps |= rank->steps.low > rank->steps.high;
    run->rank_count++;
  }
  pair_table_free(&labels);
  return !error_occurred(error);
}

static CollectiveSeries series_of(const Numbering *numbering, const CollectiveCall *call) {
  const JobRank *rank = numbering->rank;
  const RunFacts *run = BUFFER_ITEMS(RunFacts, &numbering->runs) + rank->run;
  uint32_t group = process_groups_resolve(&numbering->order->calls.groups, call->group);
  UnmatchedReason unmatched = call->args.is_point_to_point ? UNMATCHED_POINT_TO_POINT
                              : !rank->label               ? UNMATCHED_NO_RANK
                              : run->rank_count == 1       ? UNMATCHED_ALONE
                              : run->has_repeats           ? UNMATCHED_REPEATED_RANK
                              : !group                     ? UNMATCHED_NO_GROUP
                                                           : MATCHED;
  // Each group has its own sequence numbers, so they are of use only where it is named.
  Batching batching = call->args.sequence >= 0 && call->args.group_name ? BATCH_BY_SEQUENCE
                      : unmatched || run->lacks_steps                   ? BATCH_WHOLE
                                                                        : BATCH_BY_STEP;
  return (CollectiveSeries){rank->run, group, call->args.is_on_host, batching, unmatched};
}

// The time between two steps is a batch too.
static int64_t batch_of_step(int64_t step, bool is_after) {
  return saturating_add(saturating_multiply(step, 2), is_after);
}

static bool end_batch(const Numbering *numbering, uint32_t series, SeriesState *state) {
  OrderedCollective record = {series, state->batch, SLOT_OF_OUTLINES, state->source,
                              .outline = state->outline};
  return !state->source || sorter_add(numbering->order->sorter, &record, numbering->error);
}

static bool end_rank(const Numbering *numbering, uint32_t series, SeriesState *state) {
  OrderedCollective record = {series, BATCH_OF_MEMBERS, 0, state->source,
                              .recorded_batches = state->recorded_batches};
  return !state->source || (end_batch(numbering, series, state) &&
                            sorter_add(numbering->order->sorter, &record, numbering->error));
}

// Returns NULL on failure.
static SeriesState *enter_batch(Numbering *numbering, uint32_t series, Batching batching,
                                int64_t batch) {
  buffer_zero_extend(&numbering->states, (series + 1) * sizeof(SeriesState));
  if (!buffer_check(&numbering->states, numbering->error)) return NULL;
  SeriesState *state = BUFFER_ITEMS(SeriesState, &numbering->states) + series;
  const JobRank *rank = numbering->rank;
  bool is_same_rank = state->source == rank->source;
  if (is_same_rank && state->batch == batch) return state;
  if (!(is_same_rank ? end_batch : end_rank)(numbering, series, state)) return NULL;
  Bounds steps = {batch_of_step(rank->steps.low, false), batch_of_step(rank->steps.high, false)};
  Bounds recorded = is_same_rank                ? state->recorded_batches
                    : batching == BATCH_BY_STEP ? steps
                                                : (Bounds){batch, batch};
  recorded = (Bounds){min_int64(recorded.low, batch), max_int64(recorded.high, batch)};
  *state = (SeriesState){rank->source, batch, ++numbering->serial, .recorded_batches = recorded};
  return state;
}

// Gloo's workers may start two collectives in either order. So within a step, each is counted
// only among those of its own kind and size.
static int64_t slot_by_shape(Numbering *numbering, uint32_t series, const SeriesState *state,
                             uint32_t kind, int64_t bytes) {
  int64_t key[] = {series, kind, bytes};
  uint32_t shape = interner_add(&numbering->shapes, KEY_OF(key), numbering->error);
  if (!buffer_zero_extend(&numbering->shape_counts, (shape + 1) * sizeof(ShapeCount))) {
    return FAIL_MEMORY(numbering->error);
  }
  ShapeCount *count = BUFFER_ITEMS(ShapeCount, &numbering->shape_counts) + shape;
  if (count->serial != state->serial) *count = (ShapeCount){state->serial, 0};
  return (int64_t)((uint64_t)shape << 31) + count->count++;
}

static void add_to_outline(BatchOutline *outline, const CollectiveCall *call, int64_t position,
                           int64_t bytes) {
  outline->count++;
  outline->kinds += torch_hash((uint64_t)position, call->args.kind);
  if (bytes >= 0)
    outline->sizes += torch_hash(torch_hash((uint64_t)position, call->args.kind), bytes);
  if (!call->args.waits_for_all || call->dur <= 0) return;
  outline->last = (Bounds){call->ts, saturating_add(call->ts, call->dur)};
  if (outline->first.low == outline->first.high) outline->first = outline->last;
}

static bool add_collective(Numbering *numbering, const CollectiveCall *call) {
  const CollectiveArgs *args = &call->args;
  CollectiveSeries series = series_of(numbering, call);
  uint32_t id = interner_add(&numbering->order->series, KEY_OF(series), numbering->error);
  bool is_in_step = call->called_at < numbering->step_end;
  int64_t batch = series.batching == BATCH_BY_SEQUENCE ? args->sequence
                  : series.batching == BATCH_BY_STEP   ? batch_of_step(numbering->step, !is_in_step)
                                                       : 0;
  SeriesState *state = id ? enter_batch(numbering, id, series.batching, batch) : NULL;
  if (!state) return false;

  int64_t index = state->outline.count;
  int64_t bytes = args->has_equal_sizes ? args->bytes : -1;
  bool is_by_shape = args->is_on_host && series.batching == BATCH_BY_STEP;
  int64_t slot = is_by_shape ? slot_by_shape(numbering, id, state, args->kind, bytes) : index;
  add_to_outline(&state->outline, call, is_by_shape ? 0 : index, bytes);
  OrderedCollective record = {
      id, batch, slot, call->source,
      .collective = {call->id, call->ts, call->dur, args->bytes, is_in_step ? numbering->step : -1,
                     index, args->name, args->is_unfinished}};
  return !error_occurred(numbering->error) &&
         sorter_add(numbering->order->sorter, &record, numbering->error);
}

static bool number_calls(Numbering *numbering, SqlSession *session) {
  CollectiveCalls *calls = &numbering->order->calls;
  size_t count = 0;
  for (const CollectiveCall *call; (call = sorter_next(calls->sorter, &session->error));) {
    if (!torch_may_continue(session, &count)) return false;
    if (!numbering->rank || numbering->rank->source != call->source) {
      numbering->rank = job_rank_of(&calls->job, call->source);
      numbering->step = numbering->rank->steps.low - 1;
      numbering->step_end = INT64_MIN;
    }
    if (call->ts == NO_TIME) {
      numbering->step = call->args.sequence;
      numbering->step_end = saturating_add(call->called_at, call->dur);
    } else if (!add_collective(numbering, call)) {
      return false;
    }
  }
  for (uint32_t id = 1; id < BUFFER_COUNT(SeriesState, &numbering->states); id++) {
    if (!end_rank(numbering, id, BUFFER_ITEMS(SeriesState, &numbering->states) + id)) return false;
  }
  return !error_occurred(&session->error);
}

bool collective_order_start(CollectiveOrder *order, SqlSession *session) {
  Error *error = &session->error;
  Numbering numbering = {order, .error = error};
  order->sorter = sorter_create(&session->space, sizeof(OrderedCollective), KEY_WORDS, error);
  bool ok = order->sorter && collective_calls_read(&order->calls, session) &&
            describe_runs(&order->calls.job, &numbering.runs, error) &&
            number_calls(&numbering, session);
  BUFFERS_FREE(&numbering.runs, &numbering.states, &numbering.shape_counts);
  interner_free(&numbering.shapes);
  return ok;
}

void collective_order_free(CollectiveOrder *order) {
  collective_calls_free(&order->calls);
  interner_free(&order->series);
  sorter_destroy(order->sorter);
}
