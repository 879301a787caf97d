// Joins the rows that the traces of a set give into one result, oldest trace first. The owner sets
// the first group of members, which are borrowed, zeroes the rest, and calls collector_free.
#ifndef TRACED_MULTI_COLLECTOR_H
#define TRACED_MULTI_COLLECTOR_H

#include "analysis/unmatched.h"
#include "export/top_report.h"
#include "multi/each.h"
#include "multi/results.h"

// What one trace gave. The collector owns it.
typedef struct {
  Spool rows;           // the first one has the names of the columns
  Buffer summary;       // JSON members
  Metric metric;        // for top
  Unmatched unmatched;  // for top
  ReportRow last_row;   // for the columns of a report
  bool is_invalid_sql;
} TraceRows;

typedef struct Collector Collector;

struct Collector {
  const EachRequest *request;
  // Runs on another thread, and fills `result` or the job's `failure`.
  void (*work)(const void *context, TraceJob *job, TraceRows *result);
  const void *context;
  // Runs once the names of the columns have been added, and may end the whole work. May be NULL.
  void (*check_columns)(const Collector *collector, Error *error);
  Results *results;     // takes the rows instead of `writer`, if it is not NULL
  FittedTable *report;  // likewise, for top on a terminal or in Markdown

  RowWriter writer;
  // The first trace that succeeds sets these, and the others must agree.
  bool has_columns;
  Buffer columns;
  Metric metric;
};

bool collector_run(Collector *collector, Error *error);

// Adds a row as it is. The first one must hold the names of the columns.
bool collector_add_row(Collector *collector, const Value *cells, size_t count, Error *error);

// Completes the output, and flushes it.
bool collector_finish(Collector *collector, Error *error);

void collector_free(Collector *collector);

#endif
