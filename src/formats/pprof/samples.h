// Adds the samples of a pprof file, with the metrics, stacks and labels that they need.
#ifndef TRACED_FORMATS_PPROF_SAMPLES_H
#define TRACED_FORMATS_PPROF_SAMPLES_H

#include "formats/pprof/file.h"

bool pprof_add_samples(PprofFile *file);

#endif
