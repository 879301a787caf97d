// Writes a Sample for each path and set of labels that has a value. Nothing is kept after the call,
// except what it adds to `paths`.
#ifndef TRACED_EXPORT_PPROF_SAMPLES_H
#define TRACED_EXPORT_PPROF_SAMPLES_H

#include "export/pprof/columns.h"
#include "export/pprof/paths.h"

// Fails if the stacks of the samples cannot fit in a profile.
bool sample_list_check_size(const Columns *columns, const CallTree *tree, Error *error);

bool sample_list_write(const Columns *columns, Paths *paths, Encoder *encoder);

#endif
