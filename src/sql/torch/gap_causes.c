// Finds the longest gaps in each device's work, and what the host was doing during them.
#include "sql/torch/device_sweep.h"
#include "sql/torch/launch_join.h"
#include "sql/torch/torch_tables.h"

enum { MAX_GAPS_PER_DEVICE = 10 };

typedef struct {
  int64_t process;
  int64_t ts;
  int64_t dur;
  int64_t next_id;
} IdleGap;

typedef struct {
  SourceScan scan;
  Buffer gaps;  // IdleGap, of the current source; the join's `extra` is an index here
  LaunchJoin join;
  EventScan slice;
} GapCauses;

// Keeps `longest` in descending order, with the earlier of equal gaps first.
static void keep_if_long(IdleGap *longest, IdleGap gap) {
  size_t at = MAX_GAPS_PER_DEVICE - 1;
  if (gap.dur <= longest[at].dur) return;
  for (; at && gap.dur > longest[at - 1].dur; at--) longest[at] = longest[at - 1];
  longest[at] = gap;
}

static bool add_device(GapCauses *causes, DeviceSweep *sweep) {
  Error *error = &sweep->session->error;
  IdleGap longest[MAX_GAPS_PER_DEVICE] = {0};
  for (int64_t device = sweep->next->device; sweep->next && sweep->next->device == device;
       device_sweep_advance(sweep)) {
    if (!device_sweep_is_at_gap(sweep)) continue;
    int64_t dur = saturating_subtract(sweep->next->ts, sweep->busy_until);
    keep_if_long(longest, (IdleGap){sweep->next->process, sweep->busy_until, dur, sweep->next->id});
  }
  for (size_t i = 0; i < MAX_GAPS_PER_DEVICE && longest[i].dur; i++) {
    int64_t index = (int64_t)BUFFER_COUNT(IdleGap, &causes->gaps);
    if (!BUFFER_PUSH(&causes->gaps, longest[i])) return FAIL_MEMORY(error);
    if (!event_scan_find(&causes->slice, sweep->session->trace, EVENTS_SLICES, longest[i].next_id,
                         error) ||
        !launch_join_add_work(&causes->join, &causes->slice, index)) {
      return false;
    }
  }
  return !error_occurred(error);
}

static bool start_source(GapCauses *causes) {
  DeviceSweep sweep = {0};
  causes->gaps.size = 0;
  bool ok =
      launch_join_start(&causes->join, &causes->scan) && device_sweep_start(&sweep, &causes->scan);
  while (ok && sweep.next) ok = add_device(causes, &sweep);
  device_sweep_free(&sweep);
  return ok && launch_join_add_launches(&causes->join);
}

// The id of the track's last slice that starts at or before `time`, or 0.
static int64_t last_slice_by(EventScan *slice, Trace *trace, int64_t track, int64_t time,
                             Error *error) {
  BlockRange all = block_index_owner(&trace->indexes[EVENTS_SLICES], track);
  if (all.at == all.end || all.at->first_key > time) return 0;
  const BlockInfo *block = blocks_from_key(all, saturating_add(time, 1)).at;
  if (block == all.end || block->first_key > time) block--;
  if (!event_scan_find(slice, trace, EVENTS_SLICES, block->first_id, error)) return 0;
  const int64_t *starts = block_column(slice->block, SLICE_TS, error);
  if (!starts) return 0;
  size_t count = first_row_from_key(starts, block->count, saturating_add(time, 1));
  return count ? block->first_id + (int64_t)count - 1 : 0;
}

typedef struct {
  int64_t id;  // 0 for none
  int64_t dur;
  int64_t stack;
} HostSlice;

// The innermost slice of a track that covers at least half of `window`. It must span the middle.
static HostSlice covering_slice(EventScan *slice, SqlSession *session, int64_t track,
                                Bounds window) {
  Error *error = &session->error;
  int64_t half = saturating_subtract(window.high, window.low) / 2;
  int64_t id = last_slice_by(slice, session->trace, track, window.low + half, error);
  while (id && event_scan_find(slice, session->trace, EVENTS_SLICES, id, error) && slice->block) {
    int64_t ts = event_column(slice, SLICE_TS, error);
    int64_t dur = event_column(slice, SLICE_DUR, error);
    int64_t end = min_int64(saturating_add(ts, dur), window.high);
    if (saturating_subtract(end, max_int64(ts, window.low)) >= half) {
      return (HostSlice){id, dur, event_column(slice, SLICE_STACK, error)};
    }
    int64_t parent = event_column(slice, SLICE_PARENT, error);
    id = parent < id ? parent : 0;
  }
  return (HostSlice){0};
}

// Looks on the launch's thread. If that was idle, as autograd's is during the forward pass, the
// shortest such slice among the other threads of its process explains the gap.
static HostSlice explain_gap(GapCauses *causes, SqlSession *session, const IdleGap *gap,
                             const CorrelatedSlice *launch) {
  EventScan *slice = &causes->slice;
  int64_t launch_end = saturating_add(launch->ts, launch->dur);
  Bounds window = {gap->ts, min_int64(saturating_add(gap->ts, gap->dur), launch_end)};
  HostSlice best = {0};
  if (!event_scan_find(slice, session->trace, EVENTS_SLICES, launch->id, &session->error)) {
    return best;
  }
  int64_t own_id = slice->block->info->owner;
  best = covering_slice(slice, session, own_id, window);
  if (best.id) return best;

  const TorchTrack *tracks = causes->scan.tracks;
  const TorchTrack *own = tracks;
  while (own->id != own_id) own++;
  for (const TorchTrack *track = tracks; track < tracks + causes->scan.track_count; track++) {
    if (track == own || track->process != own->process) continue;
    HostSlice other = covering_slice(slice, session, track->id, window);
    if (other.id && (!best.id || other.dur < best.dur)) best = other;
  }
  return best;
}

static bool next_cause(void *state, SqlSession *session, Value *row) {
  GapCauses *causes = state;
  const CorrelatedSlice *launch;
  const GpuWork *work;
  causes->scan.session = session;
  while (!(work = launch_join_next(&causes->join, &launch))) {
    if (!source_scan_next(&causes->scan) || !start_source(causes)) return false;
  }
  const IdleGap *gap = BUFFER_ITEMS(IdleGap, &causes->gaps) + work->extra;
  bool is_late = launch && launch->ts >= gap->ts;
  HostSlice host = is_late ? explain_gap(causes, session, gap, launch) : (HostSlice){0};
  if (error_occurred(&session->error)) return false;
  row[0] = integer_value(gap->process);
  row[1] = integer_value(gap->ts);
  row[2] = integer_value(gap->dur);
  row[3] = integer_value(gap->next_id);
  row[4] = id_value(launch ? launch->id : 0);
  row[5] = string_value(is_late ? "host" : launch ? "queued" : NULL);
  row[6] = id_value(host.id);
  row[7] = text_value(host.id ? stack_name(&session->trace->stacks, host.stack) : NO_TEXT);
  return true;
}

static void clear_causes(void *state) {
  GapCauses *causes = state;
  source_scan_free(&causes->scan);
  buffer_free(&causes->gaps);
  launch_join_free(&causes->join);
  event_scan_stop(&causes->slice);
}

const TorchTable TORCH_GAP_CAUSES = {
    "_torch_gap_causes",
    "CREATE TABLE x (process_id INTEGER, ts INTEGER, dur INTEGER, next_id INTEGER,"
    " launch_id INTEGER, cause TEXT, host_id INTEGER, host_name TEXT)",
    sizeof(GapCauses),
    NULL,
    next_cause,
    clear_causes};
