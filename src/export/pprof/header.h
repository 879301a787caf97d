// Writes the period, times, comments and patterns of the original pprof files. Those of several
// files are combined as pprof combines them. Nothing is kept after the call.
#ifndef TRACED_EXPORT_PPROF_HEADER_H
#define TRACED_EXPORT_PPROF_HEADER_H

#include "export/pprof/encoder.h"
#include "export/pprof/originals.h"

bool header_write(const Originals *originals, const AnalysisRequest *analysis, Encoder *encoder);

#endif
