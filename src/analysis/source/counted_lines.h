// V8, and stackprof without `raw_lines`, record stacks without lines, and count the samples of each
// line apart, for the whole run. This shares out a function's selected cost by those counts.
#ifndef TRACED_ANALYSIS_SOURCE_COUNTED_LINES_H
#define TRACED_ANALYSIS_SOURCE_COUNTED_LINES_H

#include "analysis/source/grouper.h"

// Adds the lines of the listed functions that have counts and no other lines, and changes their
// accuracy from LINES_UNKNOWN. The annotation must have no lines yet.
bool counted_lines_add(Grouper *grouper);

#endif
