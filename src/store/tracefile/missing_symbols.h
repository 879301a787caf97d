// Which modules of a trace have frames without a symbol, and how much of the trace those are. The
// owner calls missing_symbols_free, even after a failure.
#ifndef TRACED_STORE_TRACEFILE_MISSING_SYMBOLS_H
#define TRACED_STORE_TRACEFILE_MISSING_SYMBOLS_H

#include "store/tracefile/mapping_table.h"
#include "store/tracefile/trace.h"

// The shares are fractions of the metric's sum.
typedef struct {
  int64_t mapping_id;
  int64_t addresses;   // how many lack a symbol
  double self_share;   // of the stacks that end in one of them
  double total_share;  // of the stacks that have one of them anywhere
} BareModule;

typedef struct {
  MappingTable mappings;
  Buffer modules;  // BareModule, the greatest self share first
  Buffer metric;   // its name: the default one, or else the first that samples or allocations have
} MissingSymbols;

// A trace without addresses takes no time.
bool missing_symbols_find(MissingSymbols *missing, const Trace *trace, Error *error);

void missing_symbols_free(MissingSymbols *missing);

#endif
