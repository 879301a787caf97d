// Writes a Sample for each path and set of labels that has a value. Nothing is kept after the call,
// except what it adds to `paths`.
#ifndef TRACED_EXPORT_PPROF_SAMPLES_H
#define TRACED_EXPORT_PPROF_SAMPLES_H

#include "export/pprof/columns.h"
#include "export/pprof/paths.h"

// Each sample lists its whole stack. If that would be huge, this has `paths` group callers, and
// says so in `note`. Fails if the samples still cannot fit in a profile.
bool sample_list_fit(const ValueColumns *columns, Paths *paths, Buffer *note, Error *error);

bool sample_list_write(const ValueColumns *columns, Paths *paths, Encoder *encoder);

#endif
