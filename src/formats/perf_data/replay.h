// Goes through a recording in the order of time, and passes its samples to the builder. It frees
// all that it allocates.
#ifndef TRACED_FORMATS_PERF_DATA_REPLAY_H
#define TRACED_FORMATS_PERF_DATA_REPLAY_H

#include "formats/perf_data/header.h"
#include "formats/perf_data/time_order.h"

bool perf_replay(const Reading *reading, const PerfHeader *header, TimeOrder *order);

#endif
