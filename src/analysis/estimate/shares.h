// Divides each function of a call graph among its callers, in proportion to the edges, and leaves
// out the edges that close a cycle. The root, with the id 0, calls the part of a function that no
// edge accounts for. So the shares of every function add up to 1.
//
// The owner calls shares_free, even if shares_build failed.
#ifndef TRACED_ANALYSIS_ESTIMATE_SHARES_H
#define TRACED_ANALYSIS_ESTIMATE_SHARES_H

#include "analysis/estimate/call_graph.h"

typedef struct {
  double share;      // of the callee
  double weight;     // that share of the absolute self values in and under the callee
  double remaining;  // the weight of this call and the caller's later ones
  uint32_t callee;
  bool is_last;  // of the caller's
} SharedCall;

typedef struct {
  Buffer calls;        // SharedCall, by caller and then heaviest first; none weighs 0
  Buffer first_calls;  // an id array, by function: an index into `calls`, plus 1
} Shares;

bool shares_build(Shares *shares, const CallGraph *graph, Progress *progress, Error *error);

// Returns NULL if the function calls nothing.
const SharedCall *shares_first_call(const Shares *shares, uint32_t function);

void shares_free(Shares *shares);

#endif
