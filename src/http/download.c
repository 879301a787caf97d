#include "http/download.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/background.h"
#include "base/log.h"
#include "http/reply.h"

enum { READ_END = 0, WRITE_END = 1 };
enum { POLL_MILLISECONDS = 100, MAX_SECONDS_IN_THE_WAY = 10 };

struct Download {
  Request *request;
  BodyWriter write;
  Background *background;
  int pipe[2];
  Progress progress;
  double seconds_in_the_way;
};

// A slow reader must not keep others from memory for ever.
static bool await_reader(Download *download, Error *error) {
  double start = monotonic_seconds();
  poll(&(struct pollfd){download->pipe[WRITE_END], .events = POLLOUT}, 1, POLL_MILLISECONDS);
  if (budget_is_in_the_way()) download->seconds_in_the_way += monotonic_seconds() - start;
  if (download->seconds_in_the_way < MAX_SECONDS_IN_THE_WAY) return true;
  log_line("%s: broke off a reply that was read slowly while others waited for its memory",
           download->request->address);
  return FAIL(error, ERROR_CANCELLED, "cancelled");
}

static bool write_to_pipe(void *context, Text bytes, Error *error) {
  Download *download = context;
  while (bytes.size) {
    ssize_t written = write(download->pipe[WRITE_END], bytes.data, bytes.size);
    if (written >= 0) {
      bytes = text_after(bytes, (size_t)written);
    } else if (errno != EAGAIN) {
      return FAIL_ERRNO(error, "cannot send the reply");
    } else if (!await_reader(download, error)) {
      return false;
    }
  }
  // Not every writer reports its progress.
  return progress_update(&download->progress, 0, error);
}

static bool run_writer(void *context, Error *error) {
  Download *download = context;
  Output output = {write_to_pipe, .context = download};
  bool ok = download->write(download->request, &output, error);
  close(download->pipe[WRITE_END]);
  output_free(&output);
  slots_pause(download->request->service->slots, &download->request->turn);
  return ok;
}

static ssize_t read_from_pipe(void *context, uint64_t position, char *out, size_t room) {
  (void)position;
  Download *download = context;
  ssize_t size = TEMP_FAILURE_RETRY(read(download->pipe[READ_END], out, room));
  if (size > 0) return size;
  return size == 0 && background_wait(download->background, &(Error){0})
             ? MHD_CONTENT_READER_END_OF_STREAM
             : MHD_CONTENT_READER_END_WITH_ERROR;
}

static bool wait_for_first_bytes(Download *download, Error *error) {
  download->background = background_create(1, error);
  if (!download->background || !background_start(download->background, error)) return false;
  if (pipe2(download->pipe, O_CLOEXEC) != 0) return FAIL_ERRNO(error, "cannot make a pipe");
  fcntl(download->pipe[WRITE_END], F_SETFL, O_NONBLOCK);
  if (!background_submit(download->background, run_writer, download, error)) return false;
  struct pollfd first = {.fd = download->pipe[READ_END], .events = POLLIN};
  (void)TEMP_FAILURE_RETRY(poll(&first, 1, -1));
  return first.revents != POLLHUP || background_wait(download->background, error);
}

bool download_start(Request *request, const char *type, BodyWriter write, Error *error) {
  Download *download = request->download = allocate(sizeof *download, error);
  if (!download) return false;
  *download = (Download){request, write, .pipe = {-1, -1}, request_progress(request)};
  return wait_for_first_bytes(download, error) &&
         reply_stream(request, type, (BodyStream){read_from_pipe, download, NULL}, error);
}

void download_destroy(Download *download) {
  if (!download) return;
  if (download->pipe[READ_END] >= 0) close(download->pipe[READ_END]);  // the next write then fails
  background_destroy(download->background);
  free(download);
}
