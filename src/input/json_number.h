// Reads JSON numbers exactly, also when they are quoted. Values are padded as for json_scan.h.
#ifndef TRACED_INPUT_JSON_NUMBER_H
#define TRACED_INPUT_JSON_NUMBER_H

#include "base/value.h"

// The number times 10^`scale`, rounded to the nearest integer with halves away from zero. No double
// is involved. False if it is no number or does not fit. `scale` is at most 9.
bool json_scaled_integer(Text value, unsigned scale, int64_t *result);

// An integer if written as one that fits, else a real; NULL_VALUE if it is no finite number.
Value json_number(Text value);

#endif
