// A file or pipe as a Stream. The descriptor stays the caller's.
#ifndef TRACED_INPUT_FILE_STREAM_H
#define TRACED_INPUT_FILE_STREAM_H

#include "base/progress.h"
#include "input/stream.h"

// Reports the fraction read so far to `progress`, which can cancel a read even while a pipe is
// idle.
Stream *file_stream_open(int fd, Progress *progress, Error *error);

// Writes the rest of `window` to a new file, which the caller removes after a failure.
bool window_save(Window *window, const char *path, Error *error);

#endif
