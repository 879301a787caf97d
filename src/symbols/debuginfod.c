#include "symbols/debuginfod.h"

#include <curl/curl.h>
#include <pthread.h>
#include <unistd.h>

#include "base/files.h"
#include "input/compression/unpacked_size.h"
#include "symbols/settings.h"

// A server may have to unpack a large package before it answers.
enum { CONNECT_SECONDS = 10, SILENT_SECONDS = 90, MAX_REDIRECTS = 5, HTTP_NOT_FOUND = 404 };

typedef struct {
  int fd;
  size_t size;
  UnpackedSize counted;
  Progress progress;
  Error *error;
} Download;

static size_t receive(char *bytes, size_t one, size_t size, void *context) {
  (void)one;
  Download *download = context;
  download->size += size;
  bool ok = unpacked_size_add(&download->counted, (int64_t)size, download->error) &&
            file_write(download->fd, (Text){bytes, size}, download->error);
  return ok ? size : 0;
}

static int is_cancelled(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d) {
  (void)a, (void)b, (void)c, (void)d;
  Download *download = context;
  return !progress_update(&download->progress, 0, download->error);
}

static void start_curl(void) { curl_global_init(CURL_GLOBAL_DEFAULT); }

static CURLcode perform(CURL *curl, const char *url, Download *download) {
  curl_easy_setopt(curl, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENT_SECONDS);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, download);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_cancelled);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, download);
  CURLcode result = curl_easy_setopt(curl, CURLOPT_URL, url);
  return result == CURLE_OK ? curl_easy_perform(curl) : result;
}

FileView debuginfod_fetch(Debuginfod *server, const BuildId *build_id, const char *kind,
                          Error *error) {
  Text base = text_of(symbol_settings.debuginfod);
  if (!base.size || !build_id->text[0] || server->has_failed) return (FileView){0};
  if (base.data[base.size - 1] == '/') base.size--;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_curl);
  if (!server->connection) server->connection = curl_easy_init();
  if (!server->connection) (void)FAIL_MEMORY(error);
  int fd = server->connection ? file_create_scratch(server->scratch_directory, error) : -1;
  if (fd < 0) return (FileView){0};
  Download download = {.fd = fd, .progress = progress_within(server->progress), .error = error};
  Path url = path_format("%.*s/buildid/%s/%s", (int)base.size, base.data, build_id->text, kind);
  FileView view = {0};
  long status = 0;
  if (perform(server->connection, url.text, &download) == CURLE_OK) {
    view = file_view_of_part(fd, 0, download.size, error);
  } else {
    curl_easy_getinfo(server->connection, CURLINFO_RESPONSE_CODE, &status);
    server->has_failed = status != HTTP_NOT_FOUND;
  }
  close(fd);
  return view;
}

void debuginfod_close(Debuginfod *server) {
  if (server->connection) curl_easy_cleanup(server->connection);
  server->connection = NULL;
}
