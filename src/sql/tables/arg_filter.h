// Tests args against the constraints that the `args` table pushes down. `key = x` is decided
// exactly; for the rest, more args may pass than SQLite will accept. A filter starts zeroed, and
// is reset before use. Its owner calls key_filter_free or value_filter_free.
#ifndef TRACED_SQL_TABLES_ARG_FILTER_H
#define TRACED_SQL_TABLES_ARG_FILTER_H

#include "sql/tables/args.h"
#include "sql/tables/args_plan.h"

typedef struct {
  ArgConstraint constraint;
  Buffer texts;     // the keys that pass, back to back, or a pattern
  Buffer ends;      // size_t: where each key ends
  Interner tried;   // the keys on which the pattern has been tried
  Buffer verdicts;  // bool, for each of those
  Buffer scratch;
} KeyCondition;

typedef struct {
  size_t count;
  KeyCondition conditions[MAX_ARG_CONSTRAINTS];
  bool is_selective;
  MemberSelection selection;  // if selective, no arg outside of it passes
} KeyFilter;

// Drops the conditions, and keeps their memory.
void key_filter_reset(KeyFilter *filter);
bool key_filter_add(KeyFilter *filter, ArgConstraint constraint, sqlite3_value *operand,
                    Error *error);
// The caller checks `error`.
bool key_filter_passes(KeyFilter *filter, const Arg *arg, Error *error);
void key_filter_free(KeyFilter *filter);

typedef struct {
  unsigned types;  // a bit for each ValueType that a condition demands
  Bounds integers;
  double lowest_real;
  double highest_real;
  Buffer lowest_text;
  bool has_highest_text;
  Buffer highest_text;
  Buffer scratch;
} ValueFilter;

void value_filter_reset(ValueFilter *filter);
bool value_filter_add(ValueFilter *filter, ArgConstraint constraint, sqlite3_value *operand,
                      Error *error);
// The caller checks `error`.
bool value_filter_passes(ValueFilter *filter, const Arg *arg, Error *error);
void value_filter_free(ValueFilter *filter);

#endif
