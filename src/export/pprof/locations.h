// Writes the locations that the samples use, with their functions and mappings. Nothing is kept
// after the call.
#ifndef TRACED_EXPORT_PPROF_LOCATIONS_H
#define TRACED_EXPORT_PPROF_LOCATIONS_H

#include "export/pprof/encoder.h"
#include "export/pprof/originals.h"
#include "export/pprof/paths.h"

bool locations_write(const Paths *paths, const Originals *originals, Encoder *encoder);

#endif
