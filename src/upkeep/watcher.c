#include "upkeep/watcher.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/interner.h"
#include "base/log.h"
#include "base/progress.h"

// A queued file holds a descriptor, and a place that an upload may want.
enum { MAX_DIRECTORY_DEPTH = 16, MAX_QUEUED = 64 };

typedef struct {
  char version[64];  // size and time; empty for a directory
  double since;      // when that was first seen
  bool is_taken;     // or was, before a restart
  bool has_complained;
} Sighting;

// What one scan saw. Each starts afresh, so that files which are gone are forgotten.
typedef struct {
  Interner paths;
  Buffer sightings;  // Sighting, in the order of `paths`
} Scan;

struct Watcher {
  Path root;
  double quiet_seconds;
  Store *store;
  Worker *worker;
  char submitter[32];
  Scan previous;
  Scan current;
};

Watcher *watcher_create(const char *directory, double quiet_seconds, Store *store, Worker *worker,
                        Error *error) {
  Path root;
  if (!realpath(directory, root.text) || !is_directory(root.text)) {
    error_set(error, ERROR_USAGE, "--watch needs a directory, and %s is none", directory);
    return NULL;
  }
  Watcher *watcher = allocate(sizeof *watcher, error);
  if (!watcher) return NULL;
  *watcher = (Watcher){root, quiet_seconds, store, .worker = worker};
  snprintf(watcher->submitter, sizeof watcher->submitter, "watcher %p", (void *)watcher);
  return watcher;
}

// What is known of the path in this version. Valid until the next call; NULL without memory.
static Sighting *sight(Watcher *watcher, const char *path, const char *version) {
  Sighting sighting = {.since = monotonic_seconds()};
  snprintf(sighting.version, sizeof sighting.version, "%s", version);
  uint32_t id = interner_find(&watcher->previous.paths, text_of(path));
  const Sighting *earlier =
      id ? BUFFER_ITEMS(Sighting, &watcher->previous.sightings) + id - 1 : NULL;
  if (earlier && !strcmp(earlier->version, version)) sighting = *earlier;
  Scan *scan = &watcher->current;
  if (!buffer_reserve(&scan->sightings, sizeof sighting) ||
      interner_add(&scan->paths, text_of(path), &(Error){0}) <=
          BUFFER_COUNT(Sighting, &scan->sightings)) {
    return NULL;
  }
  BUFFER_PUSH(&scan->sightings, sighting);
  return BUFFER_LAST(Sighting, &scan->sightings);
}

static void complain(Sighting *sighting, const char *path, const Error *problem) {
  if (!sighting || sighting->has_complained) return;
  sighting->has_complained = true;
  log_line("--watch: %s: %s", path, problem->message);
}

// The kernel refuses a read lease on a file that is open for writing. It answers only the file's
// owner and a process with CAP_LEASE, and on network disks a refusal says nothing of writers.
static bool has_writer(int fd) {
  if (fcntl(fd, F_SETLEASE, F_RDLCK) == 0) {
    fcntl(fd, F_SETLEASE, F_UNLCK);
    return false;
  }
  struct statfs disk;
  if (errno != EAGAIN || fstatfs(fd, &disk) != 0) return false;
  uint32_t type = (uint32_t)disk.f_type;
  return type != NFS_SUPER_MAGIC && type != CIFS_SUPER_MAGIC && type != SMB2_SUPER_MAGIC;
}

// False, perhaps with no error, if it is to be tried again.
static bool take(Watcher *watcher, int directory, const char *path, const char *version,
                 Error *error) {
  int fd = openat(directory, path_base_name(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) return FAIL_ERRNO(error, "cannot open it");
  struct stat status;
  if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || has_writer(fd)) {
    close(fd);
    return false;
  }
  Entry entry = {0};
  const char *name = path + strlen(watcher->root.text) + 1;
  Submission submission = {watcher->submitter, {.name = name}, true};
  bool is_taken = worker_submit_file(watcher->worker, fd, path, submission, &entry, error);
  if (is_taken) catalog_add_watched(store_catalog(watcher->store), path, version, error);
  entry_clear(&entry);
  return is_taken;
}

static void look_at_file(Watcher *watcher, int directory, const char *path,
                         const struct stat *status) {
  Path version = path_format("%jd %jd.%ld", (intmax_t)status->st_size,
                             (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
  Sighting *sighting = sight(watcher, path, version.text);
  if (!sighting || sighting->is_taken ||
      monotonic_seconds() - sighting->since < watcher->quiet_seconds ||
      worker_counts(watcher->worker, watcher->submitter).waiting >= MAX_QUEUED) {
    return;
  }
  Error problem = {0};
  sighting->is_taken =
      catalog_has_watched(store_catalog(watcher->store), path, version.text, &problem) ||
      (!error_occurred(&problem) && take(watcher, directory, path, version.text, &problem));
  if (error_occurred(&problem)) complain(sighting, path, &problem);
}

// Writers give such names to what they will rename when it is whole.
static int may_be_finished(const struct dirent *entry) {
  static const char *const SUFFIXES[] = {".tmp", ".part", ".partial", ".crdownload"};
  const char *suffix = strrchr(entry->d_name, '.');
  for (size_t i = 0; suffix && i < COUNT_OF(SUFFIXES); i++) {
    if (!strcmp(suffix, SUFFIXES[i])) return false;
  }
  return entry->d_name[0] != '.';
}

// Links are not followed, or whoever can write here could have any file served.
// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DIRECTORY_DEPTH
static void look_at_directory(Watcher *watcher, int parent, const char *path, int depth) {
  if (!strcmp(path, store_paths(watcher->store)->directory.text)) return;
  int fd = openat(parent, depth ? path_base_name(path) : path,
                  O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  struct dirent **entries = NULL;
  int count = fd >= 0 && depth <= MAX_DIRECTORY_DEPTH
                  ? scandirat(fd, ".", &entries, may_be_finished, versionsort)
                  : -1;
  if (count < 0) {
    Error problem = {0};
    if (depth > MAX_DIRECTORY_DEPTH) error_set(&problem, ERROR_OVER_LIMIT, "it lies too deep");
    error_set_errno(&problem, "cannot list it");
    complain(sight(watcher, path, ""), path, &problem);
  }
  for (int i = 0; i < count; free(entries[i++])) {
    Path inner = path_format("%s/%s", path, entries[i]->d_name);
    struct stat status;
    if (fstatat(fd, entries[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    if (S_ISDIR(status.st_mode)) look_at_directory(watcher, fd, inner.text, depth + 1);
    if (S_ISREG(status.st_mode) && status.st_size) look_at_file(watcher, fd, inner.text, &status);
  }
  free((void *)entries);
  if (fd >= 0) close(fd);
}

static void scan_free(Scan *scan) {
  interner_free(&scan->paths);
  buffer_free(&scan->sightings);
}

void watcher_scan(Watcher *watcher) {
  look_at_directory(watcher, AT_FDCWD, watcher->root.text, 0);
  scan_free(&watcher->previous);
  watcher->previous = watcher->current;
  watcher->current = (Scan){0};
}

void watcher_destroy(Watcher *watcher) {
  if (!watcher) return;
  scan_free(&watcher->previous);
  free(watcher);
}
