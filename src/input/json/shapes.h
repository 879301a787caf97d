// Validates an object without parsing it, if it differs from an earlier one only in its digits. The
// args of one kind of event usually do. A zeroed JsonShapes is empty, and its owner calls
// json_shapes_free.
#ifndef TRACED_INPUT_JSON_SHAPES_H
#define TRACED_INPUT_JSON_SHAPES_H

#include "base/backoff.h"
#include "base/interner.h"

typedef struct {
  Interner strict;  // a bounded number of the shapes found valid
  Backoff backoff;
} JsonShapes;

// Gives the same result as json_skip_value.
const char *json_skip_by_shape(JsonShapes *shapes, const char *at);

void json_shapes_free(JsonShapes *shapes);

#endif
