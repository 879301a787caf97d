// Estimates stacks from call graphs, for flame graphs only. As in gprof, a function is assumed to
// spend its cost alike whoever calls it. The values are whole numbers, and add up to the measured
// whole and to each function's measured self value.
//
// A graph can have exponentially many paths, so only the heaviest become stacks. The rest is
// charged to a placeholder under the last function that has one. For an inverted view it is instead
// charged to the functions that spent it, which the placeholder calls.
//
// call_graph.c loads the graph, shares.c removes its cycles, and estimate.c unfolds it. The owner
// calls estimate_free, even if estimate_stacks failed.
#ifndef TRACED_ANALYSIS_ESTIMATE_ESTIMATE_H
#define TRACED_ANALYSIS_ESTIMATE_ESTIMATE_H

#include "analysis/amounts.h"
#include "analysis/scope.h"

enum { MAX_ESTIMATED_STACKS = 100000, MAX_ESTIMATED_DEPTH = 500 };

typedef struct {
  // Pair, by id from 1: the parent, and a frame of the trace or 0 for the placeholder.
  Buffer stacks;
  Amounts self;  // by id
  Amount whole;
} Estimate;

bool estimate_stacks(Estimate *estimate, const Scope *scope, Error *error);

void estimate_free(Estimate *estimate);

#endif
