// Reads the layout of a perf.data file or pipe, from its first byte to its last. It frees all that
// it allocates.
#ifndef TRACED_FORMATS_PERF_DATA_FILE_H
#define TRACED_FORMATS_PERF_DATA_FILE_H

#include "formats/perf_data/header.h"
#include "formats/perf_data/time_order.h"

#define PERF_DATA_MAGIC TEXT("PERFILE2")

// Fills `header`, and adds to `order` the samples and the records that tell of threads and
// mappings. Warns of the records that it leaves out.
bool perf_file_read(const Reading *reading, PerfHeader *header, TimeOrder *order);

#endif
