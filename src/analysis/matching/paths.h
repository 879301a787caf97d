// Matches the source files of two builds whose paths differ: by the build's directory, or by the
// version of a dependency.
#ifndef TRACED_ANALYSIS_MATCHING_PATHS_H
#define TRACED_ANALYSIS_MATCHING_PATHS_H

#include "analysis/matching/file_set.h"

bool match_files(FileSet *files, Error *error);

#endif
