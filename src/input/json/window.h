// Takes JSON values from a Window, which grows only as far as one value needs.
#ifndef TRACED_INPUT_JSON_WINDOW_H
#define TRACED_INPUT_JSON_WINDOW_H

#include "input/stream.h"

typedef enum { JSON_FOUND, JSON_BROKEN, JSON_CUT, JSON_TOO_LARGE, JSON_TOO_DEEP } JsonOutcome;

typedef struct {
  JsonOutcome outcome;
  Text value;        // strict JSON, in the window or the scratch buffer
  size_t size;       // how much of the window it takes
  uint32_t repairs;  // for json_record_repairs
} JsonPeek;

// Looks at the value that the window starts with, repairing it if need be. Consumes nothing.
bool json_peek(Window *window, size_t size_limit, Buffer *scratch, JsonPeek *peek, Error *error);

// Like json_peek, for an element of an array.
bool json_peek_element(Window *window, size_t size_limit, Buffer *scratch, JsonPeek *peek,
                       Error *error);

// Advances past white space. Afterwards the window is empty only at the end of the input.
bool json_window_skip_space(Window *window, Error *error);

// Advances past a string, array or object of any size, going by quotes and brackets alone.
bool json_window_skip_value(Window *window, Error *error);

#endif
