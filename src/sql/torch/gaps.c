// Lists the gaps in each device's work, and adds up how the device spends its time.
#include "sql/torch/device_sweep.h"
#include "sql/torch/torch_tables.h"

typedef struct {
  SourceScan scan;
  DeviceSweep sweep;
} TraceSweep;

// Goes on to the next source with work once the current one is done. False at the end.
static bool has_work(TraceSweep *all, SqlSession *session) {
  all->scan.session = session;
  while (!all->sweep.next && source_scan_next(&all->scan))
    device_sweep_start(&all->sweep, &all->scan);
  return all->sweep.next != NULL;
}

static bool next_gap(void *state, SqlSession *session, Value *row) {
  DeviceSweep *sweep = &((TraceSweep *)state)->sweep;
  while (has_work(state, session) && !device_sweep_is_at_gap(sweep)) device_sweep_advance(sweep);
  if (!sweep->next) return false;
  row[0] = integer_value(sweep->next->process);
  row[1] = integer_value(sweep->busy_until);
  row[2] = integer_value(sweep->next->ts);
  row[3] = integer_value(sweep->next->id);
  device_sweep_advance(sweep);
  return true;
}

// The union of the work that has one of `roles`.
typedef struct {
  unsigned roles;
  int64_t end;
  int64_t length;
} WorkUnion;

static bool extend_union(WorkUnion *busy, const DeviceWork *work, Error *error) {
  int64_t end = saturating_add(work->ts, work->dur);
  if (!(work->roles & busy->roles) || end <= busy->end) return true;
  int64_t added = saturating_subtract(end, max_int64(work->ts, busy->end));
  busy->end = end;
  return add_to_sum(&busy->length, added, error);
}

static bool next_device(void *state, SqlSession *session, Value *row) {
  DeviceSweep *sweep = &((TraceSweep *)state)->sweep;
  if (!has_work(state, session)) return false;
  DeviceWork first = *sweep->next;
  WorkUnion unions[] = {{ROLE_WORK, first.ts, 0},
                        {ROLE_COMPUTE, first.ts, 0},
                        {ROLE_COMMUNICATION, first.ts, 0},
                        {ROLE_COMPUTE | ROLE_COMMUNICATION, first.ts, 0},
                        {ROLE_MEMORY, first.ts, 0}};
  for (; sweep->next && sweep->next->device == first.device; device_sweep_advance(sweep)) {
    for (size_t i = 0; i < COUNT_OF(unions); i++) {
      if (!extend_union(&unions[i], sweep->next, &session->error)) return false;
    }
  }
  row[0] = integer_value(first.process);
  row[1] = integer_value(first.ts);
  row[2] = integer_value(sweep->busy_until);
  for (size_t i = 0; i < COUNT_OF(unions); i++) row[3 + i] = integer_value(unions[i].length);
  return true;
}

static void clear_sweep(void *state) {
  TraceSweep *all = state;
  device_sweep_free(&all->sweep);
  source_scan_free(&all->scan);
}

const TorchTable TORCH_GAPS = {
    "_torch_gaps",
    "CREATE TABLE x (process_id INTEGER, start_ts INTEGER, end_ts INTEGER, next_id INTEGER)",
    sizeof(TraceSweep),
    NULL,
    next_gap,
    clear_sweep};

const TorchTable TORCH_DEVICES = {
    "_torch_devices",
    "CREATE TABLE x (process_id INTEGER, start_ts INTEGER, end_ts INTEGER, busy INTEGER,"
    " compute INTEGER, communication INTEGER, kernels INTEGER, memory INTEGER)",
    sizeof(TraceSweep),
    NULL,
    next_device,
    clear_sweep};
