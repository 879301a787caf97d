// Flattens a slice's JSON args into Perfetto's list of keys and values. Nothing here owns memory.
#ifndef TRACED_SQL_TABLES_ARGS_H
#define TRACED_SQL_TABLES_ARGS_H

#include "store/tracefile/event_args.h"

typedef struct {
  Text key;       // args.grid[0]
  Text flat_key;  // args.grid
  Text json;      // a string, number, true, false or null
} Arg;

// Visits each leaf of `json`. Returns false if the visitor stopped by returning false, or if memory
// ran out.
bool args_flatten(Text json, bool (*visit)(void *context, const Arg *arg), void *context,
                  Error *error);

// Converts a leaf to a SQL value; true and false become 1 and 0. Text points into `json` or
// `scratch`.
Value arg_value(Text json, Buffer *scratch);

#endif
