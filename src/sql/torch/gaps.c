// Sweeps over each device's work in order of time, to find when all of its streams are idle.
#include "sql/torch/torch_slices.h"
#include "sql/torch/torch_tables.h"

typedef struct {
  int64_t device;
  int64_t ts;
  int64_t id;
  int64_t dur;
  int64_t process;
} DeviceWork;

enum { KEY_WORDS = 3 };

typedef struct {
  Sorter *sorter;
  const DeviceWork *next;  // NULL at the end
  int64_t device;          // of the work that has been passed
  int64_t busy_until;
  size_t passed;
} DeviceSweep;

static bool add_work(void *sorter, const TorchSlice *slice, Error *error) {
  const EventScan *event = &slice->event;
  DeviceWork work = {slice->device, event_column(event, SLICE_TS, error), event_id(event),
                     event_column(event, SLICE_DUR, error), slice->process};
  return sorter_add(sorter, &work, error);
}

static bool start_sweep(void *state, SqlSession *session) {
  DeviceSweep *sweep = state;
  sweep->sorter = sorter_create(&session->space, sizeof(DeviceWork), KEY_WORDS, &session->error);
  if (sweep->sorter && torch_visit_threads(session, ROLE_WORK, add_work, sweep->sorter)) {
    sweep->next = sorter_next(sweep->sorter, &session->error);
  }
  return !error_occurred(&session->error);
}

static bool is_at_gap(const DeviceSweep *sweep) {
  return sweep->next->device == sweep->device && sweep->next->ts > sweep->busy_until;
}

static void pass_work(DeviceSweep *sweep, SqlSession *session) {
  const DeviceWork *work = sweep->next;
  int64_t end = saturating_add(work->ts, work->dur);
  sweep->busy_until = work->device == sweep->device ? max_int64(sweep->busy_until, end) : end;
  sweep->device = work->device;
  bool goes_on =
      ++sweep->passed % BLOCK_ROWS || progress_update(&session->progress, 0, &session->error);
  sweep->next = goes_on ? sorter_next(sweep->sorter, &session->error) : NULL;
}

static bool next_gap(void *state, SqlSession *session, Value *row) {
  DeviceSweep *sweep = state;
  while (sweep->next && !is_at_gap(sweep)) pass_work(sweep, session);
  if (!sweep->next) return false;
  row[0] = integer_value(sweep->next->process);
  row[1] = integer_value(sweep->busy_until);
  row[2] = integer_value(sweep->next->ts);
  row[3] = integer_value(sweep->next->id);
  pass_work(sweep, session);
  return true;
}

static bool next_device(void *state, SqlSession *session, Value *row) {
  DeviceSweep *sweep = state;
  if (!sweep->next) return false;
  DeviceWork first = *sweep->next;
  int64_t idle = 0;
  for (; sweep->next && sweep->next->device == first.device; pass_work(sweep, session)) {
    if (is_at_gap(sweep) &&
        !add_to_sum(&idle, saturating_subtract(sweep->next->ts, sweep->busy_until),
                    &session->error)) {
      return false;
    }
  }
  row[0] = integer_value(first.process);
  row[1] = integer_value(first.ts);
  row[2] = integer_value(sweep->busy_until);
  row[3] = integer_value(idle);
  return true;
}

static void clear_sweep(void *state) { sorter_destroy(((DeviceSweep *)state)->sorter); }

const TorchTable TORCH_GAPS = {
    "_torch_gaps",
    "CREATE TABLE x (process_id INTEGER, start_ts INTEGER, end_ts INTEGER, next_id INTEGER)",
    sizeof(DeviceSweep),
    start_sweep,
    next_gap,
    clear_sweep};

const TorchTable TORCH_DEVICES = {
    "_torch_devices",
    "CREATE TABLE x (process_id INTEGER, start_ts INTEGER, end_ts INTEGER, idle INTEGER)",
    sizeof(DeviceSweep),
    start_sweep,
    next_device,
    clear_sweep};
