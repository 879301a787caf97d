// Runs a query or `top` on each trace of a set, and writes all their rows as one result, after the
// columns trace_id, trace_name and recorded. A trace's rows wait in a scratch file until it has
// succeeded and its turn has come. JSON ends with the member "traces".
//
// A trace that fails is only recorded in `outcomes`: these functions return false if the whole work
// fails. They borrow all their arguments, and flush the output but do not finish it.
#ifndef TRACED_MULTI_EACH_H
#define TRACED_MULTI_EACH_H

#include "analysis/selection.h"
#include "export/rows.h"
#include "multi/outcomes.h"
#include "sql/process/pool.h"

typedef struct {
  TraceSet *set;  // is sorted
  RowFormat format;
  Output *output;
  Outcomes *outcomes;
  size_t terminal_width;  // 0 unless the output goes to a terminal
  bool logs_unmatched;    // top says on standard error which values match nothing in a trace
  bool needs_all;  // for Parquet: a trace that fails then fails the work, before its first byte
} EachRequest;

typedef struct {
  Text sql;
  Text then;          // NO_TEXT, or the SQL whose rows are written instead; see results.h
  SqlPool *pool;      // as in QueryOptions
  double time_limit;  // for each trace, and for `then`
} EachQuery;

bool each_query(const EachRequest *request, EachQuery query, Error *error);

// `base` is NULL, or the trace that each one is compared with.
bool each_top(const EachRequest *request, const Selection *selection, const Entry *base,
              Error *error);

#endif
