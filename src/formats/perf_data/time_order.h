// Holds records back, and returns them in the order of their times, in bounded memory. Records of
// the same time keep their order. The owner calls time_order_close, even if time_order_open failed.
//
// perf writes each CPU's buffer in turn, so a file consists of runs that are in order already. The
// records go into a spool and only their positions are sorted. Each run is then read in sequence,
// through a cursor of its own.
#ifndef TRACED_FORMATS_PERF_DATA_TIME_ORDER_H
#define TRACED_FORMATS_PERF_DATA_TIME_ORDER_H

#include "base/sorter.h"
#include "formats/perf_data/record.h"
#include "formats/reader.h"

typedef struct {
  Spool spool;
  Sorter *sorter;
  int64_t last_time;  // of the record that was added last
  int64_t last_run;
  Buffer cursors;  // RunCursor
} TimeOrder;

bool time_order_open(TimeOrder *order, const Reading *reading);

bool time_order_add(TimeOrder *order, Record record, int64_t time);

// Gives the next record, which is valid until the next call. False on failure and at the end.
bool time_order_next(TimeOrder *order, Record *record);

void time_order_close(TimeOrder *order);

#endif
