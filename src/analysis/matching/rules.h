// The looser rules that match the functions that only one side of a comparison has.
#ifndef TRACED_ANALYSIS_MATCHING_RULES_H
#define TRACED_ANALYSIS_MATCHING_RULES_H

#include "analysis/matching/symbols.h"

// Sets the symbols' `partner` and `pool`. Their files and modules must have been matched.
bool match_symbols(Symbols *symbols, Grouping by, Progress *progress, Error *error);

#endif
