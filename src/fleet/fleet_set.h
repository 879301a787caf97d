// The published traces that a command or request has chosen, for the work of src/multi. The owner
// calls fleet_set_open, chooses, and always calls fleet_set_free. It must not move a FleetSet.
//
//     FleetSet fleet;
//     bool ok = fleet_set_open(&fleet, &settings, &set, &selection, 0, error) &&
//               fleet_set_select(&fleet, &selector, error) && fleet_set_offer(&fleet, error) &&
//               each_top(&(EachRequest){&set, ...}, &selection, NULL, error);
#ifndef TRACED_FLEET_FLEET_SET_H
#define TRACED_FLEET_FLEET_SET_H

#include "fleet/batch.h"
#include "multi/sum.h"

typedef struct {
  TraceSet *set;  // gives the store for scratch files, and the options
  const Selection *selection;
  ClickHouse *server;
  bool needs_summaries;  // the owner may set it before choosing
  Records records;
  Trace *base;

  // For fleet_set_offer.
  TraceSource source;
  Definitions definitions;
  BatchPlan plan;
  Batch batch;

  Records summed;  // for fleet_sum_plan, in the order of a merge
} FleetSet;

// Borrows its arguments. It refuses the options that need events. `time_limit` is for each query.
bool fleet_set_open(FleetSet *fleet, const FleetSettings *settings, TraceSet *set,
                    const Selection *selection, double time_limit, Error *error);

bool fleet_set_select(FleetSet *fleet, const Selector *selector, Error *error);

// `id` is as for catalog_find.
bool fleet_set_add(FleetSet *fleet, const char *id, Error *error);

// Fails with ERROR_NOT_FOUND if none is chosen.
bool fleet_set_check_any(const FleetSet *fleet, Error *error);

// Sets `base`, which stays the set's own, and `entry`. A label passes over the chosen traces.
bool fleet_set_open_base(FleetSet *fleet, const char *id, Entry *entry, Error *error);

// Fills the empty `set` with the chosen traces, oldest first, for one visit.
bool fleet_set_offer(FleetSet *fleet, Error *error);

// These take the place of trace_sum_plan and trace_sum_open.
bool fleet_sum_plan(FleetSet *fleet, TraceSum *sum, Error *error);
bool fleet_sum_open(FleetSet *fleet, TraceSum *sum, Error *error);

// Accepts a zeroed FleetSet.
void fleet_set_free(FleetSet *fleet);

// The rest is shared with fleet_sum.c.
BatchPlan fleet_set_plan(FleetSet *fleet, const Records *records, bool is_sum);
bool fleet_set_check_record(const FleetSet *fleet, const Record *record, const Entry *entry,
                            Error *error);
bool selection_chooses_threads(const Selection *selection);

#endif
