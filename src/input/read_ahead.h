// Moves the work of a window's source to another thread, which stays a few chunks ahead.
#ifndef TRACED_INPUT_READ_AHEAD_H
#define TRACED_INPUT_READ_AHEAD_H

#include "input/stream.h"

// `origin` is the stream at the bottom of the source, which closing the window abandons.
bool read_ahead(Window *window, Stream *origin, Error *error);

#endif
