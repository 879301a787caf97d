// Reads the text that Linux's `perf script` prints, with or without call graphs, source lines and
// --header. It skips side-band records (PERF_RECORD_...) and source text. The binary
// perf.data is read by formats/perf_data.
//
// The format is defined by the code that prints it: tools/perf/builtin-script.c in Linux's source.
//
// survey.c recognises the text, line.c classifies its lines, and heading.c and frame.c split them
// into fields. perf.c finds where records end, record.c collects each one, and events.c gives it
// its metrics. perf_read frees all that it allocates.
#ifndef TRACED_FORMATS_PERF_PERF_H
#define TRACED_FORMATS_PERF_PERF_H

#include "formats/reader.h"

bool perf_recognise(const Head *head);
bool perf_read(const Reading *reading);

#endif
