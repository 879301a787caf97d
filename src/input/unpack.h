// Turns a stream into plain bytes: it undoes whatever layers of gzip, zstd and UTF-16 it finds,
// on a thread of their own that reads ahead.
#ifndef TRACED_INPUT_UNPACK_H
#define TRACED_INPUT_UNPACK_H

#include "base/warnings.h"
#include "input/compression/unpacked_size.h"

// Takes over `source`. The caller closes `plain`, also after a failure.
bool unpack(Stream *source, Warnings *warnings, Window *plain, Error *error);

// Like unpack, for a window that is already open on `origin`. Each compressed layer adds the size
// of its output to `size`, unless that is NULL.
bool unpack_window(Window *window, Stream *origin, UnpackedSize *size, Warnings *warnings,
                   Error *error);

#endif
