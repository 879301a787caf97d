// Reads the statistics that Python's cProfile, profile and pstats save: each function's calls, own
// time and cumulative time, and the same for each of its callers. There are no stacks.
//
// The format is defined by Lib/pstats.py and Lib/cProfile.py in CPython's source. A file is one
// dictionary in the encoding of Python/marshal.c:
//
//     {(file, line, name): (primitive calls, calls, own time, cumulative time, callers), ...}
//
// `callers` has the same keys. Its values are (calls, primitive calls, own time, cumulative time),
// or from `profile` only the calls.
//
// objects.c reads the encoding. pstats_read frees all that it allocates.
#ifndef TRACED_FORMATS_PSTATS_PSTATS_H
#define TRACED_FORMATS_PSTATS_PSTATS_H

#include "formats/reader.h"

bool pstats_recognise(const Head *head);
bool pstats_read(const Reading *reading);

#endif
