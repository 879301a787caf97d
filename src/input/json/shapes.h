// Checks objects that differ from earlier ones only in their digits, as the args of one kind of
// event do, without parsing them again. It keeps a bounded number of their shapes.
// A zeroed JsonShapes is empty, and its owner calls json_shapes_free.
#ifndef TRACED_INPUT_JSON_SHAPES_H
#define TRACED_INPUT_JSON_SHAPES_H

#include "base/backoff.h"
#include "base/interner.h"

typedef struct {
  Interner strict;  // the shapes that only strict JSON has
  Backoff backoff;
} JsonShapes;

// As json_skip_value.
const char *json_skip_by_shape(JsonShapes *shapes, const char *at);

void json_shapes_free(JsonShapes *shapes);

#endif
