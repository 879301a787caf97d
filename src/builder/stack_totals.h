// Adds up what each stack of each thread is charged in each metric, and writes the table
// stack_totals. The owner zeroes it first, and calls stack_totals_close, also after
// stack_totals_open failed.
#ifndef TRACED_BUILDER_STACK_TOTALS_H
#define TRACED_BUILDER_STACK_TOTALS_H

#include "base/sorter.h"
#include "builder/records.h"
#include "store/tracefile/trace_writer.h"

// Charges mostly come a thread at a time, so a stack has only one running total in each metric.
typedef struct {
  Buffer running;  // the totals
  Buffer places;   // for each metric a Buffer of uint32_t, by stack: 1 + its index there, or 0
  Sorter *parts;   // totals that had to make way for another thread's
} StackTotals;

bool stack_totals_open(StackTotals *totals, const SortSpace *space, Error *error);

bool stack_totals_charge(StackTotals *totals, ThreadId thread, StackId stack, MetricId metric,
                         Number value, Error *error);

// The same for each of a thread's samples.
bool stack_totals_charge_samples(StackTotals *totals, ThreadId thread, const EventBatch *samples,
                                 Error *error);

bool stack_totals_write(StackTotals *totals, TraceWriter *writer, Error *error);

void stack_totals_close(StackTotals *totals);

#endif
