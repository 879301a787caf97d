#include "sql/torch/device_sweep.h"

enum { KEY_WORDS = 3 };

static bool add_work(void *sorter, const TorchSlice *slice, Error *error) {
  const EventScan *event = &slice->event;
  DeviceWork *work = sorter_add_blank(sorter, error);
  if (!work) return false;
  *work = (DeviceWork){slice->track->device,  event_column(event, SLICE_TS, error),
                       event_id(event),       event_column(event, SLICE_DUR, error),
                       slice->track->process, slice->roles};
  return true;
}

bool device_sweep_start(DeviceSweep *sweep, SourceScan *scan) {
  SqlSession *session = scan->session;
  device_sweep_free(sweep);
  *sweep = (DeviceSweep){.session = session};
  sweep->sorter = sorter_create(&session->space, sizeof(DeviceWork), KEY_WORDS, &session->error);
  if (sweep->sorter && source_scan_visit(scan, ROLE_WORK, add_work, sweep->sorter)) {
    sweep->next = sorter_next(sweep->sorter, &session->error);
  }
  return !error_occurred(&session->error);
}

void device_sweep_advance(DeviceSweep *sweep) {
  const DeviceWork *work = sweep->next;
  int64_t end = saturating_add(work->ts, work->dur);
  sweep->busy_until = work->device == sweep->device ? max_int64(sweep->busy_until, end) : end;
  sweep->device = work->device;
  bool goes_on = torch_may_continue(sweep->session, &sweep->passed);
  sweep->next = goes_on ? sorter_next(sweep->sorter, &sweep->session->error) : NULL;
}

void device_sweep_free(DeviceSweep *sweep) { sorter_destroy(sweep->sorter); }
