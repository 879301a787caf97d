// Reads what Linux's `perf record` writes: a file or a pipe, compressed or not, little-endian. It
// keeps the samples, with the metrics and labels that formats/perf gives them. It does not decode
// hardware traces such as Intel PT.
//
// The format is described in Linux's source: the layout in
// tools/perf/Documentation/perf.data-file-format.txt, and the records in
// include/uapi/linux/perf_event.h.
//
// Build ids and the events' names come last, and records are not in the order of time, so there are
// two passes. In the first, file.c splits the input into records, and intake.c hands them to
// header.c or time_order.c. In the second, replay.c applies them to machine.c, and turns samples
// into stacks with chain.c, stacks.c and modules.c. perf_data_read frees all that it allocates.
#ifndef TRACED_FORMATS_PERF_DATA_PERF_DATA_H
#define TRACED_FORMATS_PERF_DATA_PERF_DATA_H

#include "formats/reader.h"

bool perf_data_recognise(const Head *head);
bool perf_data_read(const Reading *reading);

#endif
