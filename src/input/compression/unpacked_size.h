// Holds what comes out of one file to --max-unpacked-size. All its layers and members add to one
// count, on any thread, so that a bomb stops wherever it lies. The count starts zeroed, owns
// nothing, and must outlive its streams.
#ifndef TRACED_INPUT_COMPRESSION_UNPACKED_SIZE_H
#define TRACED_INPUT_COMPRESSION_UNPACKED_SIZE_H

#include "input/stream.h"

typedef struct {
  _Atomic int64_t bytes;
} UnpackedSize;

bool unpacked_size_add(UnpackedSize *size, int64_t bytes, Error *error);

// Makes the window's source add what it gives from now on.
bool unpacked_size_watch(UnpackedSize *size, Window *window, Error *error);

#endif
