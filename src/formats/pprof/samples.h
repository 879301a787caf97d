// Passes the samples of a pprof file to the builder, with their metrics, stacks and labels. It
// borrows the file.
#ifndef TRACED_FORMATS_PPROF_SAMPLES_H
#define TRACED_FORMATS_PPROF_SAMPLES_H

#include "formats/pprof/file.h"

bool pprof_add_samples(PprofFile *file);

#endif
