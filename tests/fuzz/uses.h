// Does with a trace what users do, since a value that is harmless in the store may not be later.
#ifndef TRACED_FUZZ_USES_H
#define TRACED_FUZZ_USES_H

#include "store/tracefile/trace.h"

// One query, export or view of the timeline, which `input` chooses. It must succeed, or say that
// the trace has nothing for it, or say that the trace is damaged if it may be.
void use_trace(Trace *trace, Text input, bool may_be_damaged);

#endif
