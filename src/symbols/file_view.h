// The bytes of a regular file, or of a part of one, mapped into memory. A zeroed FileView is
// empty, and its owner calls file_view_close. It holds no descriptor. Writes to it stay private.
#ifndef TRACED_SYMBOLS_FILE_VIEW_H
#define TRACED_SYMBOLS_FILE_VIEW_H

#include "base/error.h"
#include "base/text.h"

typedef struct {
  char *data;
  size_t size;
  size_t lead;  // how many bytes are mapped before `data`, to start at a page
} FileView;

// Both give an empty view on failure. For the second, it is no error if the path is missing,
// unreadable or not a regular file, and it never waits, as opening a FIFO would.
FileView file_view_of_part(int fd, int64_t offset, size_t size, Error *error);
FileView file_view_of_path(const char *path, Error *error);

static inline Text file_view_text(FileView view) { return (Text){view.data, view.size}; }

void file_view_close(FileView *view);

#endif
