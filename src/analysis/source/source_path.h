// Compares the path of a source file, as a profiler recorded it, with the paths of files at hand.
// It never touches the file system.
#ifndef TRACED_ANALYSIS_SOURCE_SOURCE_PATH_H
#define TRACED_ANALYSIS_SOURCE_SOURCE_PATH_H

#include "base/buffer.h"

// Returns the path with single slashes, and without "." or a ".." that can be resolved. A URL gives
// its path. The result is the text of `out`, which it empties first and the caller checks.
Text source_path_normalize(Text path, Buffer *out);

// The two functions below take normalized paths.

Text source_path_base_name(Text path);

typedef struct {
  size_t length;  // how many components at their ends are equal
  size_t rest_a;  // how many bytes come before those, apart from leading slashes and ".."
  size_t rest_b;
} PathMatch;

PathMatch source_path_match(Text a, Text b);

#endif
