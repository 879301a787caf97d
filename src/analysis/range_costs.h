// Computes the costs of the slices within a time range, for costs.c. No memory outlives the call.
#ifndef TRACED_ANALYSIS_RANGE_COSTS_H
#define TRACED_ANALYSIS_RANGE_COSTS_H

#include "analysis/cost_queue.h"

// `of_overflow` is as for costs_of_slices.
bool add_range_costs(const Scope *scope, bool of_overflow, CostQueue *costs, Error *error);

#endif
