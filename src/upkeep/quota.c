#include "upkeep/quota.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/interner.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/quantity.h"
#include "import/origin.h"

struct Quota {
  Store *store;
  int64_t limit;
  pthread_mutex_t lock;
  int64_t reserved;
};

Quota *quota_create(Store *store, int64_t limit, Error *error) {
  Quota *quota = allocate(sizeof *quota, error);
  if (quota) *quota = (Quota){store, limit, .lock = PTHREAD_MUTEX_INITIALIZER};
  return quota;
}

int64_t quota_limit(const Quota *quota) { return quota->limit; }

typedef struct {
  Path directory;
  Interner shared;  // the inodes seen so far that have several links
  int64_t bytes;
} Measure;

static bool add_file(void *context, const char *name, Error *error) {
  Measure *measure = context;
  struct stat status;
  if (stat(path_format("%s/%s", measure->directory.text, name).text, &status) != 0) return true;
  if (status.st_nlink > 1) {
    Text inode = {(const char *)&status.st_ino, sizeof status.st_ino};
    if (interner_find(&measure->shared, inode)) return true;
    if (!interner_add(&measure->shared, inode, error)) return false;
  }
  measure->bytes += status.st_size;
  return true;
}

bool quota_measure(const Quota *quota, int64_t *bytes, Error *error) {
  static const char *const PARTS[] = {"traces", "uploads"};
  Measure measure = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < COUNT_OF(PARTS); i++) {
    measure.directory = store_path(store_paths(quota->store), PARTS[i]);
    ok = directory_visit(measure.directory.text, add_file, &measure, error);
  }
  interner_free(&measure.shared);
  *bytes = measure.bytes;
  return ok;
}

typedef struct {
  TraceId id;
  int64_t bytes;
  double used_at;
} Candidate;

typedef struct {
  const StorePaths *paths;
  Buffer list;  // Candidate
  int64_t bytes;
} Candidates;

static bool add_candidate(void *context, Entry *entry, Error *error) {
  Candidates *candidates = context;
  struct stat status;
  if (stat(store_trace_path(candidates->paths, entry->id).text, &status) != 0 ||
      (entry->listed && !entry_is_run(entry) && !origin_exists(candidates->paths, entry))) {
    return true;
  }
  Candidate candidate = {entry->id, status.st_size,
                         (double)status.st_atim.tv_sec + (double)status.st_atim.tv_nsec / 1e9};
  candidates->bytes += candidate.bytes;
  return BUFFER_PUSH(&candidates->list, candidate) || FAIL_MEMORY(error);
}

static int compare_last_use(const void *a, const void *b) {
  double first = ((const Candidate *)a)->used_at;
  double second = ((const Candidate *)b)->used_at;
  return (first > second) - (first < second);
}

typedef enum { ALL_OR_NOTHING, KEEP_MOST_RECENT } EvictionMode;

// Evicts traces to free `*excess` bytes, and subtracts what it frees.
static bool evict(Store *store, int64_t *excess, EvictionMode mode, Error *error) {
  Candidates found = {.paths = store_paths(store)};
  bool ok = catalog_visit_derived(store_catalog(store), add_candidate, &found, error);
  Candidate *list = BUFFER_ITEMS(Candidate, &found.list);
  size_t count = BUFFER_COUNT(Candidate, &found.list);
  if (ok && count && (mode != ALL_OR_NOTHING || found.bytes >= *excess)) {
    qsort(list, count, sizeof *list, compare_last_use);
    for (size_t i = 0; *excess > 0 && i < count - (mode == KEEP_MOST_RECENT); i++) {
      if (!store_evict(store, list[i].id, &(Error){0})) continue;
      log_line("evicted %s (%s)", list[i].id.text, format_size(list[i].bytes).text);
      *excess -= list[i].bytes;
    }
  }
  buffer_free(&found.list);
  return ok;
}

static bool measure_excess(const Quota *quota, int64_t *excess, Error *error) {
  bool ok = quota_measure(quota, excess, error);
  *excess += quota->reserved - quota->limit;
  return ok;
}

// Returns how many bytes to grant, or 0 on failure: `needed`, and up to `wanted` if space is free.
static int64_t find_room(Quota *quota, int64_t needed, int64_t wanted, Error *error) {
  int64_t excess;
  if (!measure_excess(quota, &excess, error)) return 0;
  excess += needed;
  if (excess > 0 && !evict(quota->store, &excess, ALL_OR_NOTHING, error)) return 0;
  // Beyond what is needed, grant only half of the free space, so that other uploads find room too.
  if (excess <= 0) return min_int64(wanted, needed - excess / 2);
  error_set(error, ERROR_NO_SPACE,
            "the store would exceed its limit of %s, and too little of it can be evicted; delete "
            "traces, or raise --max-store-size",
            format_size(quota->limit).text);
  return 0;
}

bool quota_reserve(Quota *quota, int64_t needed, int64_t *reserved, Error *error) {
  if (!quota->limit || needed <= *reserved) return true;
  // A reservation that grows piece by piece is doubled each time, so that the store is seldom
  // measured.
  int64_t more = min_int64(needed - *reserved, quota->limit + 1);
  pthread_mutex_lock(&quota->lock);
  int64_t granted = find_room(quota, more, max_int64(more, *reserved), error);
  quota->reserved += granted;
  pthread_mutex_unlock(&quota->lock);
  *reserved += granted;
  return granted > 0;
}

void quota_release(Quota *quota, int64_t *reserved) {
  if (!*reserved) return;
  pthread_mutex_lock(&quota->lock);
  quota->reserved -= *reserved;
  pthread_mutex_unlock(&quota->lock);
  *reserved = 0;
}

bool quota_trim(Quota *quota, Error *error) {
  if (!quota->limit) return true;
  int64_t excess;
  pthread_mutex_lock(&quota->lock);
  bool ok = measure_excess(quota, &excess, error) &&
            (excess <= 0 || evict(quota->store, &excess, KEEP_MOST_RECENT, error));
  pthread_mutex_unlock(&quota->lock);
  return ok;
}

void quota_destroy(Quota *quota) { free(quota); }
