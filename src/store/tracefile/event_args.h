// Reads the args and labels of stored events as JSON, into a buffer that the caller owns.
#ifndef TRACED_STORE_TRACEFILE_EVENT_ARGS_H
#define TRACED_STORE_TRACEFILE_EVENT_ARGS_H

#include "store/tracefile/event_scan.h"

// Replaces the contents of `out` with compact, strict, padded JSON: the end event's args merged
// over the begin event's, or {} if neither has any.
bool args_of_slice(const EventScan *slice, Buffer *out, Error *error);

// Returns false on failure too.
bool slice_has_args(const EventScan *slice, Error *error);

// Like args_of_slice for a single record of details, but `out` is left empty if it has no JSON.
bool args_of_details(Trace *trace, int64_t id, Buffer *out, Error *error);

#endif
