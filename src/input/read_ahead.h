// Moves the work of a window's source to another thread, which stays a few chunks ahead.
#ifndef TRACED_INPUT_READ_AHEAD_H
#define TRACED_INPUT_READ_AHEAD_H

#include "input/stream.h"

// `origin` is the innermost stream under the window's decoders. Closing the window marks it as
// abandoned, so that a read that waits for a pipe gives up.
bool read_ahead(Window *window, Stream *origin, Error *error);

#endif
