// The invariants that hold after any import, whatever the input was. Nothing here owns memory.
#ifndef TRACED_FUZZ_INVARIANTS_H
#define TRACED_FUZZ_INVARIANTS_H

#include "base/error.h"
#include "base/text.h"

// Requires success without an error, or failure with an error that blames the input.
void require_success_or_input_error(bool succeeded, const Error *error);

// Requires that the trace opens, passes trace_verify, follows the rules of docs/store.md and passes
// exercise_trace.
void require_valid_trace(const char *path, Text input);

#endif
