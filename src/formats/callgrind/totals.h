// Stores the costs of a callgrind file as the totals of its functions, call edges and lines.
//
// The file counts a cost once for each call that it lies in, so under recursion its inclusive costs
// can far exceed the whole. A function's total here is the cost of its outermost calls. That is
// exact if the file marks nested calls, as callgrind does, or if the function only calls itself.
// Otherwise it is an upper bound, at most the cost of the function's cycle.
#ifndef TRACED_FORMATS_CALLGRIND_TOTALS_H
#define TRACED_FORMATS_CALLGRIND_TOTALS_H

#include "formats/callgrind/costs.h"
#include "formats/callgrind/header.h"

bool callgrind_store_totals(const CallgrindCosts *costs, const CallgrindHeader *header);

#endif
