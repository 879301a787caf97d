// The call graphs of a scope's sources, added up into one, in the scope's metric. Functions keep
// the ids that they have in the trace. The owner calls call_graph_free, even if call_graph_load
// failed.
#ifndef TRACED_ANALYSIS_ESTIMATE_CALL_GRAPH_H
#define TRACED_ANALYSIS_ESTIMATE_CALL_GRAPH_H

#include "analysis/scope.h"
#include "base/pair_table.h"

typedef struct {
  Amount self;
  double incoming;  // the sum of the edges from other functions
  // What that sum would be if every call had a recorded caller, and none were recursive.
  double expected;
  uint32_t frame;  // one that stands for the function as a whole
  bool is_count;   // the metric counts its calls, and has no inclusive value
} GraphFunction;

typedef struct {
  Buffer functions;  // GraphFunction, by id; 0 is unused
  PairTable edges;   // pairs of caller and callee, which differ
  Buffer values;     // double, above 0, by edge id minus 1
} CallGraph;

// If no edge of the metric leads to a function, its edges are those of the metric `calls`.
bool call_graph_load(CallGraph *graph, const Scope *scope, Error *error);

static inline size_t call_graph_size(const CallGraph *graph) {
  return BUFFER_COUNT(GraphFunction, &graph->functions);
}

static inline GraphFunction *call_graph_function(const CallGraph *graph, size_t id) {
  return BUFFER_ITEMS(GraphFunction, &graph->functions) + id;
}

void call_graph_free(CallGraph *graph);

#endif
