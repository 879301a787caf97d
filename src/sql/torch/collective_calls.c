#include "sql/torch/collective_calls.h"

#include "sql/torch/launch_join.h"

enum { KEY_WORDS = 4 };

typedef struct {
  CollectiveCalls *calls;
  CollectiveReader reader;
  SourceScan source;
  JobRank *rank;
  bool has_launches;
  LaunchJoin join;  // its `extra` is an index in the source's tracks
} CallScan;

static void widen(Bounds *bounds, int64_t value) {
  *bounds = (Bounds){min_int64(bounds->low, value), max_int64(bounds->high, value)};
}

static bool add_collective(CallScan *scan, const TorchTrack *track, CollectiveCall call,
                           int64_t launch_id, Error *error) {
  CollectiveCalls *calls = scan->calls;
  if (!collective_read(&scan->reader, call.id, launch_id, &call.args)) return false;
  call.group = process_groups_add(&calls->groups, &calls->job, track, &call.args, error);
  widen(&scan->rank->times, call.ts);
  return !error_occurred(error) && sorter_add(calls->sorter, &call, error);
}

static bool add_slice(void *context, const TorchSlice *slice, Error *error) {
  CallScan *scan = context;
  const EventScan *event = &slice->event;
  if (slice->roles & ROLE_LAUNCH) {
    scan->has_launches = true;
    return true;
  }
  if (slice->roles & ROLE_COMMUNICATION) {
    return launch_join_add_work(&scan->join, event, slice->track - scan->source.tracks);
  }
  int64_t ts = event_column(event, SLICE_TS, error);
  CollectiveCall call = {scan->rank->source, ts, ts, event_id(event),
                         .dur = event_column(event, SLICE_DUR, error)};
  if (slice->roles & ROLE_HOST_COLLECTIVE)
    return add_collective(scan, slice->track, call, 0, error);
  call.ts = NO_TIME;
  call.args.sequence = torch_step_number(stack_name(&event->trace->stacks, slice->stack));
  widen(&scan->rank->steps, call.args.sequence);
  return sorter_add(scan->calls->sorter, &call, error);
}

// Correlation ids ascend with time. So a kernel that lacks its launch, and comes before all that
// have theirs, is left over from before the recording.
static bool add_kernels(CallScan *scan, Error *error) {
  bool may_be_left_over = scan->has_launches;
  const CorrelatedSlice *launch;
  for (const GpuWork *work; (work = launch_join_next(&scan->join, &launch));) {
    const TorchTrack *track = scan->source.tracks + work->extra;
    const CorrelatedSlice *kernel = &work->slice;
    if (launch) may_be_left_over = false;
    bool is_left_over = may_be_left_over && kernel->correlation.type != VALUE_NULL;
    int64_t called_at = launch ? launch->ts : is_left_over ? INT64_MIN : kernel->ts;
    CollectiveCall call = {track->source, called_at, kernel->ts, kernel->id, .dur = kernel->dur};
    if (!add_collective(scan, track, call, launch ? launch->id : 0, error)) return false;
  }
  return !error_occurred(error);
}

static bool add_source(CallScan *scan, Error *error) {
  enum { ROLES = ROLE_COMMUNICATION | ROLE_HOST_COLLECTIVE | ROLE_STEP | ROLE_LAUNCH };
  scan->rank = job_rank_of(&scan->calls->job, scan->source.source);
  scan->has_launches = false;
  return launch_join_start(&scan->join, &scan->source) &&
         source_scan_visit(&scan->source, ROLES, add_slice, scan) &&
         launch_join_add_launches(&scan->join) && add_kernels(scan, error);
}

bool collective_calls_read(CollectiveCalls *calls, SqlSession *session) {
  Error *error = &session->error;
  CallScan scan = {calls, .reader = {session, .texts = &calls->job.texts},
                   .source = {.session = session}};
  calls->sorter = sorter_create(&session->space, sizeof(CollectiveCall), KEY_WORDS, error);
  bool ok = calls->sorter && job_ranks_load(&calls->job, session->trace, error);
  while (ok && source_scan_next(&scan.source)) ok = add_source(&scan, error);
  collective_reader_free(&scan.reader);
  launch_join_free(&scan.join);
  source_scan_free(&scan.source);
  return !error_occurred(error) && job_ranks_find_runs(&calls->job, error) &&
         process_groups_infer(&calls->groups, &calls->job, error);
}

void collective_calls_free(CollectiveCalls *calls) {
  job_ranks_free(&calls->job);
  process_groups_free(&calls->groups);
  sorter_destroy(calls->sorter);
}
