// Chooses the traces of --each and --together, and reports those that failed. A ChosenTraces starts
// zeroed, and its owner calls chosen_traces_free, even after a failure.
#ifndef TRACED_CLI_CHOOSING_H
#define TRACED_CLI_CHOOSING_H

#include "cli/options.h"
#include "fleet/fleet_set.h"

typedef struct {
  TraceSet set;
  Buffer single_use;  // TraceId; see operand_is_single_use
  FleetSet fleet;     // with --clickhouse, it has the traces instead of `set`
} ChosenTraces;

// Takes the first `count` operands, importing them if need be. If `count` is 0, the selectors
// choose, and must find a trace.
bool choose_traces(ChosenTraces *chosen, const Options *options, Store *store, size_t count,
                   Error *error);

// The same among the traces in ClickHouse, but the selectors may find none.
bool choose_published(ChosenTraces *chosen, const Options *options, Store *store, size_t count,
                      Error *error);

void chosen_traces_free(ChosenTraces *chosen);

// Names each trace that failed on standard error. Returns false if there is one, or if `error` is
// already set.
bool report_failed_traces(const Outcomes *outcomes, Error *error);

#endif
