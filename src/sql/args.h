// A slice's args as queries see them: as one JSON text, or as Perfetto's list of keys and values.
#ifndef TRACED_SQL_ARGS_H
#define TRACED_SQL_ARGS_H

#include "store/event_scan.h"

// Replaces the contents of `out` with compact, strict, padded JSON: the end event's args merged
// over the begin event's, or {} if neither has any.
bool args_of_slice(const EventScan *slice, Buffer *out, Error *error);

// The same for one record of details; empty if it has no JSON.
bool args_of_details(Trace *trace, int64_t id, Buffer *out, Error *error);

typedef struct {
  Text key;       // args.grid[0]
  Text flat_key;  // args.grid
  Text json;      // a string, number, true, false or null
} Arg;

// The visitor returns false to stop. False if it did, or if memory ran out.
bool args_flatten(Text json, bool (*visit)(void *context, const Arg *arg), void *context,
                  Error *error);

// True and false are 1 and 0. Text lies in the arg or in `scratch`.
Value arg_value(Text json, Buffer *scratch);

#endif
