// Flattens a slice's JSON args into Perfetto's list of keys and values.
#ifndef TRACED_SQL_TABLES_ARGS_H
#define TRACED_SQL_TABLES_ARGS_H

#include "store/tracefile/event_scan.h"

typedef struct {
  Text key;       // args.grid[0]
  Text flat_key;  // args.grid
  Text json;      // a string, number, true, false or null; or NO_TEXT, and then `integer` counts
  int64_t integer;
} Arg;

// Converts an arg to a SQL value; true and false become 1 and 0. Text points into the arg's JSON or
// `scratch`.
Value arg_value(const Arg *arg, Buffer *scratch);

enum { MAX_SELECTED_MEMBERS = 64 };

// The top-level members in which some keys may lie. args.a.b may be in "a" or in "a.b". It starts
// zeroed, borrows the keys, and serves one trace.
typedef struct {
  Text prefix;  // if set, it selects instead of `members`
  size_t count;
  ArgsKey members[MAX_SELECTED_MEMBERS];
} MemberSelection;

// `key` may be a flat key. Returns false if it cannot be found by selecting members.
bool member_selection_add(MemberSelection *selection, Text key);

// Selects the members that may hold keys which start with `prefix`, ignoring ASCII case. Returns
// false if any member may.
bool member_selection_set_prefix(MemberSelection *selection, Text prefix);

// The owner sets `visit` and `context`, zeroes the rest, and calls flattener_free.
typedef struct {
  // The arg is valid during the call. Returns false to skip the slice's other args.
  bool (*visit)(void *context, const Arg *arg);
  void *context;
  Buffer key;
  Buffer flat_key;
  Buffer name;
  Buffer whole;
} Flattener;

// Visits a slice's args in order: all of them if `selection` is NULL, and else at least those in
// the selected members. Returns false on failure.
bool flatten_args(Flattener *flattener, const EventScan *slice, MemberSelection *selection,
                  Error *error);

void flattener_free(Flattener *flattener);

#endif
