// Asks the kernel to write a file to disk while it is still growing, so that the final fsync is
// quick. This is only a hint, so nothing here fails. The owner calls write_behind_close.
#ifndef TRACED_BASE_WRITE_BEHIND_H
#define TRACED_BASE_WRITE_BEHIND_H

#include <stdint.h>

typedef struct {
  int fd;           // or -1
  int64_t started;  // writeback has been started up to this offset
} WriteBehind;

WriteBehind write_behind_open(const char *path);

// Starts writeback of what was appended since the last call, in whole MiB. It does not wait for the
// disk.
void write_behind_catch_up(WriteBehind *behind);

void write_behind_close(WriteBehind *behind);

#endif
