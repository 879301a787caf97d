#include "input/file_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

enum { POLL_MILLISECONDS = 100, PIPE_SIZE = 1 << 20 };

typedef struct {
  Stream stream;
  int fd;
  int64_t size;  // 0 if unknown
  int64_t offset;
  Progress *progress;
} FileStream;

static bool read_file(Stream *stream, Buffer *out, Error *error) {
  FileStream *file = (FileStream *)stream;
  while (!stream->abandoned) {
    double share = file->size ? (double)file->offset / (double)file->size : 0;
    if (!progress_update(file->progress, share, error)) return false;
    struct pollfd wanted = {.fd = file->fd, .events = POLLIN};
    if (!file->size && poll(&wanted, 1, POLL_MILLISECONDS) <= 0) continue;
    ssize_t got = read(file->fd, out->data + out->size, out->capacity - out->size);
    if (got >= 0) {
      out->size += (size_t)got;
      file->offset += got;
      return true;
    }
    if (errno != EINTR && errno != EAGAIN) {
      return FAIL_ERRNO(error, "cannot read at byte %lld", (long long)file->offset);
    }
  }
  return FAIL(error, ERROR_CANCELLED, "cancelled");
}

static void close_file(Stream *stream) { free(stream); }

Stream *file_stream_open(int fd, Progress *progress, Error *error) {
  FileStream *file = allocate(sizeof *file, error);
  if (!file) return NULL;
  *file = (FileStream){{read_file, .close = close_file}, .fd = fd, .progress = progress};
  // Both are hints, and may fail.
  struct stat status;
  if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
    file->size = status.st_size;
    posix_fadvise(fd, 0, 0, POSIX_FADV_SEQUENTIAL);
  } else {
    fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
  }
  return &file->stream;
}

bool window_save(Window *window, const char *path, Error *error) {
  int fd = file_create(path, error);
  if (fd < 0) return false;
  while (window_fill(window, 1, error) && window_size(window) &&
         file_write(fd, window_text(window), error))
    window->at = window->end;
  close(fd);
  return !error_occurred(error);
}
