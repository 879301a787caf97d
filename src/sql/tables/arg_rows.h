// The rows of the `args` table that belong to one slice and pass a plan's constraints. They are
// copies, so other slices may be read meanwhile. The owner sets `session`, zeroes the rest, and
// calls arg_rows_free. Failures go to the session's error.
#ifndef TRACED_SQL_TABLES_ARG_ROWS_H
#define TRACED_SQL_TABLES_ARG_ROWS_H

#include "sql/tables/arg_filter.h"

typedef struct {
  SqlSession *session;
  EventScan slice;
  KeyFilter keys;
  ValueFilter values;
  Flattener flattener;
  size_t count;
  bool has_ids;  // every arg was visited, so each row knows its place
  int64_t visited;
  Buffer rows;   // ArgRow
  Buffer texts;  // for each row: its key, its flat key, its JSON and a NUL
  Buffer scratch;
} ArgRows;

// Adds a constraint on any column but arg_set_id to the filters.
bool arg_rows_constrain(ArgRows *rows, ArgConstraint constraint, sqlite3_value *operand);

// Replaces the rows with those of the current slice.
bool arg_rows_load(ArgRows *rows);

// Text is valid until the next call.
Value arg_rows_get(ArgRows *rows, size_t row, ArgColumn column);

void arg_rows_free(ArgRows *rows);

#endif
