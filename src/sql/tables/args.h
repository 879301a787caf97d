// A slice's args as Perfetto's list of keys and values. Nothing here owns memory.
#ifndef TRACED_SQL_TABLES_ARGS_H
#define TRACED_SQL_TABLES_ARGS_H

#include "store/tracefile/event_args.h"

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
