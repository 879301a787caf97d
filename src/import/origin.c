#include "import/origin.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "import/convert.h"
#include "store/catalog/runs.h"
#include "symbols/settings.h"
#include "symbols/stamp.h"

#define STAMP_SEPARATOR "+"

// The part of a fingerprint that survives a chmod, and a reboot that renumbers devices.
static Path stable_fingerprint(const struct stat *status) {
  return path_format(" %jx %jd %jd.%ld ", (uintmax_t)status->st_ino, (intmax_t)status->st_size,
                     (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

static int64_t modified_ms(const struct stat *status) {
  return saturating_add(saturating_multiply(status->st_mtim.tv_sec, 1000),
                        status->st_mtim.tv_nsec / 1000000);
}

void origin_identify_file(const char *path, const struct stat *status, Entry *entry) {
  if (S_ISREG(status->st_mode)) entry->recorded_ms = modified_ms(status);
  if (!S_ISREG(status->st_mode) || !strcmp(path, "-") || !realpath(path, entry->path.text)) {
    entry->path.text[0] = '\0';
    return;
  }
  snprintf(entry->fingerprint, sizeof entry->fingerprint, "%jx%.80s%jd.%ld %d",
           (uintmax_t)status->st_dev, stable_fingerprint(status).text,
           (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec, READERS_VERSION);
}

void origin_identify_upload(Entry *entry) {
  snprintf(entry->fingerprint, sizeof entry->fingerprint, "upload %d", READERS_VERSION);
}

static Text input_part(const Entry *entry) {
  return (Text){entry->fingerprint, strcspn(entry->fingerprint, STAMP_SEPARATOR)};
}

void origin_set_symbols(Entry *entry, uint64_t stamp) {
  size_t size = input_part(entry).size;
  entry->fingerprint[size] = '\0';
  if (stamp) {
    snprintf(entry->fingerprint + size, sizeof entry->fingerprint - size, STAMP_SEPARATOR "%llx",
             (unsigned long long)stamp);
  }
}

bool origin_is_same_input(const Entry *a, const Entry *b) {
  return text_equal(input_part(a), input_part(b));
}

bool origin_is_current(const Entry *earlier, const Entry *wanted) {
  const char *stamp = earlier->fingerprint + input_part(earlier).size;
  bool is_trusted = symbol_settings.is_command && !*wanted->sha256.text;
  return origin_is_same_input(earlier, wanted) &&
         (!*stamp || strtoull(stamp + 1, NULL, 16) == symbols_current_stamp(is_trusted));
}

static bool is_unchanged(const Entry *entry, const struct stat *status) {
  const char *after_device = entry->fingerprint + strcspn(entry->fingerprint, " ");
  return S_ISREG(status->st_mode) &&
         text_starts_with(text_of(after_device), text_of(stable_fingerprint(status).text));
}

static int open_if_unchanged(const Entry *entry, Error *error) {
  const char *path = entry->path.text;
  struct stat status;
  int fd = -1;
  // Check before opening, so that no other file is opened, and again afterwards, in case the file
  // was replaced in between.
  if (stat(path, &status) != 0 ||
      (is_unchanged(entry, &status) && (fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) < 0)) {
    error_set_errno(error, "cannot open %s", path);
  } else if (fd >= 0 && fstat(fd, &status) == 0 && is_unchanged(entry, &status)) {
    return fd;
  }
  if (fd >= 0) close(fd);
  error_set(error, ERROR_NOT_FOUND, "%s has changed", path);
  return -1;
}

int origin_open(const StorePaths *paths, const Entry *entry, Error *error) {
  if (*entry->path.text == '/') return open_if_unchanged(entry, error);
  int fd = open(store_upload_path(paths, entry->id).text, O_RDONLY | O_CLOEXEC);
  if (fd < 0 && errno == ENOENT) error_set(error, ERROR_NOT_FOUND, "it has no original");
  if (fd < 0) error_set_errno(error, "cannot open the upload");
  return fd;
}

static int64_t size_of(Path file) {
  struct stat status;
  return stat(file.text, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

static int64_t size_of_run(Store *store, TraceId run, int64_t limit) {
  Catalog *catalog = store_catalog(store);
  Buffer files = {0};
  Entry file = {0};
  int64_t total = catalog_read_run_files(catalog, run, &files, &(Error){0}) ? 0 : -1;
  for (size_t i = 0; total >= 0 && total <= limit && i < BUFFER_COUNT(RankFile, &files); i++) {
    TraceId id = BUFFER_ITEMS(RankFile, &files)[i].id;
    int64_t size = size_of(store_trace_path(store_paths(store), id));
    if (size < 0 && catalog_find(catalog, id.text, &file, &(Error){0})) size = size_of(file.path);
    total += max_int64(size, 0);
  }
  entry_clear(&file);
  buffer_free(&files);
  return total;
}

int64_t origin_size(Store *store, const Entry *entry, int64_t limit) {
  int64_t size = entry_is_run(entry) ? size_of_run(store, entry->id, limit)
                 : *entry->path.text == '/'
                     ? size_of(entry->path)
                     : size_of(store_upload_path(store_paths(store), entry->id));
  return size <= limit ? size : -1;
}

bool origin_exists(const StorePaths *paths, const Entry *entry) {
  int fd = origin_open(paths, entry, &(Error){0});
  if (fd >= 0) close(fd);
  return fd >= 0;
}
