// Adds up the traces of a set, as a trace in a scratch file. That is their merge without the events
// that the analysis will not read, so every analysis gives the merge's figures. A trace that fails,
// or lacks the metric, is left out and recorded in `outcomes`.
//
// The owner sets the first group of members, which are borrowed, zeroes the rest, and calls
// trace_sum_free:
//
//     TraceSum sum = {&set, &selection};
//     if (trace_sum_plan(&sum, error) && trace_sum_open(&sum, error)) analyse(sum.trace);
//     trace_sum_free(&sum);
#ifndef TRACED_MULTI_SUM_H
#define TRACED_MULTI_SUM_H

#include "export/export.h"
#include "multi/outcomes.h"

typedef struct {
  TraceSet *set;
  const Selection *selection;
  const ExportFormat *format;  // NULL for top and flame graphs
  bool has_base;

  Outcomes outcomes;
  Entry entry;   // only a name, and a fingerprint that identifies the traces that are added up
  Trace *trace;  // after trace_sum_open

  MergePlan plan;
  Buffer planned;  // size_t: for each input of the plan, its index in the set
  Metric metric;
  bool has_samples;
} TraceSum;

// Finds the traces that can be added up. Fails if there is none.
bool trace_sum_plan(TraceSum *sum, Error *error);

// Plans again if a trace turns out to be damaged.
bool trace_sum_open(TraceSum *sum, Error *error);

void trace_sum_free(TraceSum *sum);

#endif
