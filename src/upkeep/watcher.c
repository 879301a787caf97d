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

// MAX_QUEUED is low because each queued file holds a descriptor, and a queue slot that an upload
// may need.
enum { MAX_DIRECTORY_DEPTH = 16, MAX_QUEUED = 64 };

typedef struct {
  char version[64];   // size and modification time; empty for a directory
  double since;       // when this version was first seen
  bool is_submitted;  // by this daemon or by an earlier one
  bool has_logged;
} PathState;

// The paths that one scan saw. Each scan starts empty, so that deleted files are forgotten.
typedef struct {
  Interner paths;
  Buffer states;  // PathState, in the order of `paths`
} Scan;

struct Watcher {
  Path root;
  double quiet_seconds;
  Store *store;
  Worker *worker;
  char submitter[32];
  Scan previous;
  Scan current;
  double submitting_seconds;  // in the current scan
};

Watcher *watcher_create(const char *directory, double quiet_seconds, Store *store, Worker *worker,
                        Error *error) {
  Path root;
  if (!realpath(directory, root.text) || !is_directory(root.text)) {
    error_set(error, ERROR_USAGE, "--watch needs a directory, but %s is not one", directory);
    return NULL;
  }
  Watcher *watcher = allocate(sizeof *watcher, error);
  if (!watcher) return NULL;
  *watcher = (Watcher){root, quiet_seconds, store, .worker = worker};
  snprintf(watcher->submitter, sizeof watcher->submitter, "watcher %p", (void *)watcher);
  return watcher;
}

// Adds the path to the current scan, and keeps its state from the previous scan if the version is
// the same. The result is valid until the next call. Returns NULL if memory ran out.
static PathState *track_path(Watcher *watcher, const char *path, const char *version) {
  PathState state = {.since = monotonic_seconds()};
  snprintf(state.version, sizeof state.version, "%s", version);
  uint32_t id = interner_find(&watcher->previous.paths, text_of(path));
  const PathState *earlier =
      id ? BUFFER_ITEMS(PathState, &watcher->previous.states) + id - 1 : NULL;
  if (earlier && !strcmp(earlier->version, version)) state = *earlier;
  Scan *scan = &watcher->current;
  if (!buffer_reserve(&scan->states, sizeof state) ||
      interner_add(&scan->paths, text_of(path), &(Error){0}) <=
          BUFFER_COUNT(PathState, &scan->states)) {
    return NULL;
  }
  BUFFER_PUSH(&scan->states, state);
  return BUFFER_LAST(PathState, &scan->states);
}

static void log_once(PathState *state, const char *path, const Error *problem) {
  if (!state || state->has_logged) return;
  state->has_logged = true;
  log_line("--watch: %s: %s", path, problem->message);
}

// The kernel refuses a read lease on a file that is open for writing. This test works only for the
// file's owner or with CAP_LEASE, and on network file systems a refusal does not imply a writer.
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

// Returns false, perhaps without an error, if the file should be tried again later.
static bool submit_file(Watcher *watcher, int directory, const char *path, const char *version,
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
  Submission submission = {
      watcher->submitter, {.name = name}, true, path, .watched_version = version};
  double start = monotonic_seconds();
  bool is_submitted = worker_submit_file(watcher->worker, fd, path, submission, &entry, error);
  if (is_submitted) watcher->submitting_seconds += monotonic_seconds() - start;
  entry_clear(&entry);
  return is_submitted;
}

static void scan_file(Watcher *watcher, int directory, const char *path,
                      const struct stat *status) {
  Path version = path_format("%jd %jd.%ld", (intmax_t)status->st_size,
                             (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
  PathState *state = track_path(watcher, path, version.text);
  if (!state || state->is_submitted ||
      monotonic_seconds() - state->since < watcher->quiet_seconds ||
      worker_counts(watcher->worker, watcher->submitter).waiting >= MAX_QUEUED) {
    return;
  }
  Error problem = {0};
  state->is_submitted =
      catalog_has_watched(store_catalog(watcher->store), path, version.text, &problem) ||
      (!error_occurred(&problem) && submit_file(watcher, directory, path, version.text, &problem));
  if (error_occurred(&problem)) log_once(state, path, &problem);
}

// Skips hidden files, and the temporary names that writers use until a file is complete.
static int may_be_finished(const struct dirent *entry) {
  static const char *const SUFFIXES[] = {".tmp", ".part", ".partial", ".crdownload"};
  const char *suffix = strrchr(entry->d_name, '.');
  for (size_t i = 0; suffix && i < COUNT_OF(SUFFIXES); i++) {
    if (!strcmp(suffix, SUFFIXES[i])) return false;
  }
  return entry->d_name[0] != '.';
}

// Symbolic links are not followed. Otherwise anyone who can write here could have any file served.
// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DIRECTORY_DEPTH
static void scan_directory(Watcher *watcher, int parent, const char *path, int depth) {
  if (!strcmp(path, store_paths(watcher->store)->directory.text)) return;
  int fd = openat(parent, depth ? path_base_name(path) : path,
                  O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  struct dirent **entries = NULL;
  int count = fd >= 0 && depth <= MAX_DIRECTORY_DEPTH
                  ? scandirat(fd, ".", &entries, may_be_finished, versionsort)
                  : -1;
  if (count < 0) {
    Error problem = {0};
    if (depth > MAX_DIRECTORY_DEPTH)
      error_set(&problem, ERROR_OVER_LIMIT, "it is nested too deeply");
    error_set_errno(&problem, "cannot list it");
    log_once(track_path(watcher, path, ""), path, &problem);
  }
  for (int i = 0; i < count; free(entries[i++])) {
    Path inner = path_format("%s/%s", path, entries[i]->d_name);
    struct stat status;
    if (fstatat(fd, entries[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    if (S_ISDIR(status.st_mode)) scan_directory(watcher, fd, inner.text, depth + 1);
    if (S_ISREG(status.st_mode) && status.st_size) scan_file(watcher, fd, inner.text, &status);
  }
  free((void *)entries);
  if (fd >= 0) close(fd);
}

static void scan_free(Scan *scan) {
  interner_free(&scan->paths);
  buffer_free(&scan->states);
}

double watcher_scan(Watcher *watcher) {
  watcher->submitting_seconds = 0;
  scan_directory(watcher, AT_FDCWD, watcher->root.text, 0);
  scan_free(&watcher->previous);
  watcher->previous = watcher->current;
  watcher->current = (Scan){0};
  return watcher->submitting_seconds;
}

void watcher_destroy(Watcher *watcher) {
  if (!watcher) return;
  scan_free(&watcher->previous);
  free(watcher);
}
