// Adds up the self value of each stack, by thread and metric, and writes the table stack_totals.
// The owner zeroes a StackTotals first, and calls stack_totals_close even if stack_totals_open
// failed.
#ifndef TRACED_BUILDER_STACK_TOTALS_H
#define TRACED_BUILDER_STACK_TOTALS_H

#include "base/sorter.h"
#include "builder/records.h"
#include "store/tracefile/trace_writer.h"

// Values mostly arrive one thread at a time. So a stack keeps only one running total for each
// metric, which is spilled to the sorter when another thread needs it.
typedef struct {
  Buffer running;   // the running totals
  Buffer slots;     // by metric, a Buffer of uint32_t by stack: 1 + the index in `running`, or 0
  Sorter *spilled;  // partial totals
  ThreadId last_thread;
  bool has_many_threads;
} StackTotals;

bool stack_totals_open(StackTotals *totals, const SortSpace *space, Error *error);

bool stack_totals_charge(StackTotals *totals, ThreadId thread, StackId stack, MetricId metric,
                         Number value, Error *error);

// Like stack_totals_charge, for each sample in a batch of one thread.
bool stack_totals_charge_samples(StackTotals *totals, ThreadId thread, const EventBatch *samples,
                                 Error *error);

bool stack_totals_write(StackTotals *totals, TraceWriter *writer, Error *error);

void stack_totals_close(StackTotals *totals);

#endif
