// Uses a trace as a user would, since a value that is harmless in the store may break a query, an
// export or the timeline. Nothing here owns memory.
#ifndef TRACED_FUZZ_EXERCISE_H
#define TRACED_FUZZ_EXERCISE_H

#include "store/tracefile/trace.h"

// Runs one query, export or timeline request, chosen by `input`. It must succeed, or report that
// the trace lacks the data it needs, or, if `may_be_damaged`, report a damaged trace.
void exercise_trace(Trace *trace, Text input, bool may_be_damaged);

#endif
