// Matches the source files of two builds whose paths differ: by the build's directory, or by the
// version of a dependency.
#ifndef TRACED_ANALYSIS_MATCHING_PATHS_H
#define TRACED_ANALYSIS_MATCHING_PATHS_H

#include "analysis/matching/places.h"

bool match_files(Places *files, Error *error);

#endif
