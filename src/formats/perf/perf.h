// The text that Linux's `perf script` prints.
#ifndef TRACED_FORMATS_PERF_PERF_H
#define TRACED_FORMATS_PERF_PERF_H

#include "formats/reader.h"

bool perf_recognise(const Head *head);
bool perf_read(const Reading *reading);

#endif
