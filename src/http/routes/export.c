// Writers push their bytes and libmicrohttpd pulls them, so an export runs on a thread of its own,
// with a pipe between the two.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/background.h"
#include "export/export.h"
#include "http/routes/routes.h"

enum { READ_SIZE = 64 << 10, READ_END = 0, WRITE_END = 1 };

struct Download {
  Request *request;
  const ExportFormat *format;
  Background *background;
  int pipe[2];
};

static bool write_to_pipe(void *download, Text bytes, Error *error) {
  return file_write(((Download *)download)->pipe[WRITE_END], bytes, error);
}

static bool run_export(void *context, Error *error) {
  Download *download = context;
  const Request *request = download->request;
  Output output = {write_to_pipe, .context = download};
  Buffer note = {0};
  Export export = {&request->analysis,
                   request->entry.name,
                   store_work_directory(request->service->store),
                   &output,
                   &note,
                   error};
  bool ok = export_run(download->format, &export);
  close(download->pipe[WRITE_END]);
  output_free(&output);
  buffer_free(&note);
  return ok;
}

// After a failure the reply ends without its final chunk, so the client can tell.
static ssize_t read_from_pipe(void *context, uint64_t position, char *out, size_t room) {
  (void)position;
  Download *download = context;
  ssize_t size = TEMP_FAILURE_RETRY(read(download->pipe[READ_END], out, room));
  if (size > 0) return size;
  return size == 0 && background_wait(download->background, &(Error){0})
             ? MHD_CONTENT_READER_END_OF_STREAM
             : MHD_CONTENT_READER_END_WITH_ERROR;
}

// Waits for the first bytes, so that an early failure still gets an error status.
static bool start(Download *download, Error *error) {
  download->background = background_create(1, error);
  if (!download->background || !background_start(download->background, error)) return false;
  if (pipe2(download->pipe, O_CLOEXEC) != 0) return FAIL_ERRNO(error, "cannot make a pipe");
  if (!background_submit(download->background, run_export, download, error)) return false;
  struct pollfd first = {.fd = download->pipe[READ_END], .events = POLLIN};
  (void)TEMP_FAILURE_RETRY(poll(&first, 1, -1));
  return !(first.revents & POLLHUP) || background_wait(download->background, error);
}

bool route_export(Request *request, Error *error) {
  const ExportFormat *format = export_format_named(request_parameter(request, "format"));
  if (!format) return FAIL(error, ERROR_USAGE, "format must be " EXPORT_FORMAT_NAMES);
  if (!request_prepare_analysis(request, FOR_EXPORT, error)) return false;
  flame_cache_drop_large(request->service->flames);
  Download *download = request->download = allocate(sizeof *download, error);
  if (!download) return false;
  *download = (Download){request, format, .pipe = {-1, -1}};
  const char *name = request->entry.name;
  return start(download, error) &&
         reply(request, MHD_HTTP_OK, format->media_type,
               MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, READ_SIZE, read_from_pipe,
                                                 download, NULL),
               error) &&
         reply_as_file(request, (Text){name, strcspn(name, ".")}, format->suffix, error);
}

void download_destroy(Download *download) {
  if (!download) return;
  if (download->pipe[READ_END] >= 0) close(download->pipe[READ_END]);  // the next write then fails
  background_destroy(download->background);
  free(download);
}
