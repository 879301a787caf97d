// Runs one plan of the `args` table, any number of times. A plan that is run again and again with
// other values to equal, as in a join, gets a transient index. Failures go to the session's error.
// The owner sets `rows.session`, zeroes the rest, and calls args_scan_free.
#ifndef TRACED_SQL_TABLES_ARGS_SCAN_H
#define TRACED_SQL_TABLES_ARGS_SCAN_H

#include "sql/tables/arg_rows.h"
#include "store/db/transient_index.h"

typedef struct {
  ArgRows rows;  // none once finished
  size_t row;    // the current one
  Bounds slices;
  size_t runs;
  size_t slices_read;
  TransientIndex index;  // of the ids of slices
  bool uses_index;
  IndexMatches matches;
} ArgsScan;

// Moves to the first row. The arguments are those of xFilter.
bool args_scan_start(ArgsScan *scan, const char *steps, size_t argc, sqlite3_value **argv);

bool args_scan_next(ArgsScan *scan);

void args_scan_free(ArgsScan *scan);

#endif
