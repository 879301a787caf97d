// Changes the files of stored traces. Paths are freed after the test.
#ifndef TRACED_TESTS_SUPPORT_TRACE_FILES_H
#define TRACED_TESTS_SUPPORT_TRACE_FILES_H

#include "store/tracefile/trace.h"

// Runs `sql` on a file, and returns `path`.
const char *change_file(const char *path, const char *sql);

// Returns the path of a copy in which the packed tables are plain rows, which SQL can change.
const char *in_format_1(Trace *trace);

#endif
