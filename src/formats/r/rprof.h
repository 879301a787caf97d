// R's sampling profiler, Rprof: a header for each run, then a stack on each line.
#ifndef TRACED_FORMATS_R_RPROF_H
#define TRACED_FORMATS_R_RPROF_H

#include "formats/reader.h"

bool rprof_recognise(const Head *head);
bool rprof_read(const Reading *reading);

#endif
