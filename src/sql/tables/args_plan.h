// The columns of the `args` table, and its query planner. SQLite owns the plan.
#ifndef TRACED_SQL_TABLES_ARGS_PLAN_H
#define TRACED_SQL_TABLES_ARGS_PLAN_H

#include "sql/session.h"

typedef enum {
  ARG_ID,
  ARG_SET_ID,
  ARG_FLAT_KEY,
  ARG_KEY,
  ARG_INT_VALUE,
  ARG_STRING_VALUE,
  ARG_REAL_VALUE,
  ARG_VALUE_TYPE,
  ARG_DISPLAY_VALUE,
} ArgColumn;

static inline bool is_key_column(ArgColumn column) {
  return column == ARG_KEY || column == ARG_FLAT_KEY;
}

typedef enum {
  OPERAND_CONSTANT,
  OPERAND_VARYING,  // it may differ from one scan to the next
  OPERAND_LIST,     // of IN, which may vary too
  OPERAND_PROBE,    // varying, and a key of the transient index
} ArgOperand;

// A constraint that is pushed down, for one argument of xFilter.
typedef struct {
  ArgColumn column;
  int op;
  ArgOperand operand;
} ArgConstraint;

enum { MAX_ARG_CONSTRAINTS = 8 };

// Fills in all of the plan but its number.
int plan_args_scan(sqlite3_index_info *info, const SqlSession *session);

// `steps` is the plan's idxStr.
ArgConstraint arg_constraint(const char *steps, size_t argument);

#endif
