// Decides what becomes of each record as it arrives: it goes to the header, waits for its turn in
// time, or is counted in a warning. An Intake borrows the arguments of intake_open, and its owner
// calls intake_close.
#ifndef TRACED_FORMATS_PERF_DATA_INTAKE_H
#define TRACED_FORMATS_PERF_DATA_INTAKE_H

#include "formats/perf_data/header.h"
#include "formats/perf_data/time_order.h"

typedef struct {
  const Reading *reading;
  PerfHeader *header;
  TimeOrder *order;
  Spool early;  // the records that came before any event was described
  // Two counts of the same losses: the kernel's as they happen, and perf's at the end.
  WarningTally lost_records;
  WarningTally lost_samples;
} Intake;

static inline Intake intake_open(const Reading *reading, PerfHeader *header, TimeOrder *order) {
  return (Intake){reading, header, order, .early = reading_spool(reading)};
}

void intake_add(Intake *intake, Record record);

// Passes on the records that had to wait for the header, and warns of losses.
void intake_close(Intake *intake);

#endif
