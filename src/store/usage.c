#include "store/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/numbers.h"

static const char *const DIRECTORIES[] = {"traces", "uploads"};

static int64_t nanoseconds(struct timespec time) {
  return saturating_add(saturating_multiply(time.tv_sec, 1000000000), time.tv_nsec);
}

int64_t usage_last_use_ns(const struct stat *status) { return nanoseconds(status->st_atim); }

static DirectoryStamp read_stamp(const StorePaths *paths) {
  DirectoryStamp stamp = {""};
  for (size_t i = 0; i < COUNT_OF(DIRECTORIES); i++) {
    struct stat status = {0};
    stat(store_path(paths, DIRECTORIES[i]).text, &status);
    size_t size = strlen(stamp.text);
    snprintf(stamp.text + size, sizeof stamp.text - size, "%jx %jx %jx ", (uintmax_t)status.st_ino,
             (uintmax_t)nanoseconds(status.st_mtim), (uintmax_t)nanoseconds(status.st_ctim));
  }
  return stamp;
}

// The clock of file times is coarse, so a change might leave a directory's time as it was. One that
// has been set back cannot stay. Only the owner may do that, and others make do without.
static DirectoryStamp make_stamp(const StorePaths *paths) {
  struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
  clock_gettime(CLOCK_REALTIME, &times[1]);
  times[1].tv_sec--;
  for (size_t i = 0; i < COUNT_OF(DIRECTORIES); i++) {
    utimensat(AT_FDCWD, store_path(paths, DIRECTORIES[i]).text, times, 0);
  }
  return read_stamp(paths);
}

// `name` starts at the top of the store. One that is too long is not of traced's making.
static bool add_file(const StorePaths *paths, const char *name, Buffer *files, Error *error) {
  StoredFile file = {0};
  struct stat status;
  if (strlen(name) >= sizeof file.name) return true;
  memcpy(file.name, name, strlen(name) + 1);
  if (stat(store_path(paths, name).text, &status) == 0) {
    file.inode = (int64_t)status.st_ino;
    file.size = status.st_size;
    file.used_ns = usage_last_use_ns(&status);
  } else if (errno != ENOENT) {
    return FAIL_ERRNO(error, "cannot measure %s", name);
  }
  return BUFFER_PUSH(files, file) || FAIL_MEMORY(error);
}

void usage_will_change(const StorePaths *paths, TraceId id) {
  FileChanges *changes = paths->changes;
  const TraceId *last = BUFFER_LAST(TraceId, &changes->ids);
  if (!last) changes->before = read_stamp(paths);
  if (!last || strcmp(last->text, id.text) != 0) BUFFER_PUSH(&changes->ids, id);
}

// A failure leaves the old stamp, and so leads to a recount.
void usage_record_changes(const StorePaths *paths, Catalog *catalog) {
  FileChanges *changes = paths->changes;
  size_t top = strlen(paths->directory.text) + 1;
  Buffer files = {0};
  Error error = {0};
  bool ok = changes->ids.size && !changes->ids.failed;
  for (size_t i = 0; ok && i < BUFFER_COUNT(TraceId, &changes->ids); i++) {
    TraceId id = BUFFER_ITEMS(TraceId, &changes->ids)[i];
    ok = add_file(paths, store_trace_path(paths, id).text + top, &files, &error) &&
         add_file(paths, store_sidecar_path(paths, id).text + top, &files, &error) &&
         add_file(paths, store_upload_path(paths, id).text + top, &files, &error);
  }
  if (ok) {
    DirectoryStamp after = make_stamp(paths);
    catalog_record_files(catalog, &changes->before, &after, &files, &error);
  }
  BUFFERS_FREE(&files, &changes->ids);
}

bool usage_read(const StorePaths *paths, Catalog *catalog, int64_t *bytes, Error *error) {
  DirectoryStamp stamp = read_stamp(paths);
  return catalog_read_usage(catalog, &stamp, bytes, error);
}

typedef struct {
  const StorePaths *paths;
  const char *directory;
  Buffer files;  // StoredFile
} Recount;

static bool count_file(void *context, const char *name, Error *error) {
  Recount *recount = context;
  return add_file(recount->paths, path_format("%s/%s", recount->directory, name).text,
                  &recount->files, error);
}

static int compare_inodes(const void *a, const void *b) {
  int64_t first = ((const StoredFile *)a)->inode;
  int64_t second = ((const StoredFile *)b)->inode;
  return (first > second) - (first < second);
}

static int64_t total_size(StoredFile *files, size_t count) {
  int64_t bytes = 0;
  if (count) qsort(files, count, sizeof *files, compare_inodes);
  for (size_t i = 0; i < count; i++) {
    if (!i || files[i].inode != files[i - 1].inode) bytes += files[i].size;
  }
  return bytes;
}

bool usage_recount(const StorePaths *paths, Catalog *catalog, int64_t *bytes, Error *error) {
  DirectoryStamp stamp = make_stamp(paths);
  Recount recount = {.paths = paths};
  bool ok = true;
  for (size_t i = 0; ok && i < COUNT_OF(DIRECTORIES); i++) {
    recount.directory = DIRECTORIES[i];
    ok = directory_visit(store_path(paths, DIRECTORIES[i]).text, count_file, &recount, error);
  }
  *bytes = total_size(BUFFER_ITEMS(StoredFile, &recount.files),
                      BUFFER_COUNT(StoredFile, &recount.files));
  if (ok) catalog_record_files(catalog, NULL, &stamp, &recount.files, &(Error){0});
  buffer_free(&recount.files);
  return ok;
}
