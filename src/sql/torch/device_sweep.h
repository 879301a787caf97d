// Sweeps over each device's work in order of time, to find what its streams are doing at once. The
// owner of a zeroed DeviceSweep calls device_sweep_start, and always device_sweep_free. Failures go
// to the session's error, and end the sweep.
#ifndef TRACED_SQL_TORCH_DEVICE_SWEEP_H
#define TRACED_SQL_TORCH_DEVICE_SWEEP_H

#include "sql/torch/torch_slices.h"

typedef struct {
  int64_t device;
  int64_t ts;
  int64_t id;
  int64_t dur;
  int64_t process;
  int64_t roles;
} DeviceWork;

typedef struct {
  SqlSession *session;
  Sorter *sorter;
  const DeviceWork *next;  // NULL at the end
  int64_t device;          // of the work that has been passed
  int64_t busy_until;
  size_t passed;
} DeviceSweep;

// Starts, or starts again, on the devices of the scan's current source.
bool device_sweep_start(DeviceSweep *sweep, SourceScan *scan);

// Whether all streams are idle from `busy_until` to the next work.
static inline bool device_sweep_is_at_gap(const DeviceSweep *sweep) {
  return sweep->next->device == sweep->device && sweep->next->ts > sweep->busy_until;
}

// Moves past the next work.
void device_sweep_advance(DeviceSweep *sweep);

void device_sweep_free(DeviceSweep *sweep);

#endif
