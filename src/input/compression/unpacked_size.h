// Enforces --max-unpacked-size. All layers and archive members of one file add to one count, from
// any thread, so a decompression bomb is stopped at any depth. The count starts zeroed, owns
// nothing, and must outlive its streams.
#ifndef TRACED_INPUT_COMPRESSION_UNPACKED_SIZE_H
#define TRACED_INPUT_COMPRESSION_UNPACKED_SIZE_H

#include "input/stream.h"

typedef struct {
  _Atomic int64_t bytes;
} UnpackedSize;

bool unpacked_size_add(UnpackedSize *size, int64_t bytes, Error *error);

// From now on, every byte that the window's source produces is added to `size`.
bool unpacked_size_watch(UnpackedSize *size, Window *window, Error *error);

#endif
