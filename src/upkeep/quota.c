#include "upkeep/quota.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/interner.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/progress.h"
#include "base/quantity.h"
#include "import/origin.h"

// An upload is charged for each piece, and most pieces make do with a recent measure.
static const double MEASURE_SECONDS = 0.05;

struct Quota {
  Store *store;
  int64_t limit;
  pthread_mutex_t lock;
  pthread_cond_t released;
  int64_t reserved;
  size_t settling;  // reservations whose bytes may be in the store already
  int64_t stored;   // as last measured
  double stored_until;
};

Quota *quota_create(Store *store, int64_t limit, Error *error) {
  Quota *quota = allocate(sizeof *quota, error);
  if (quota)
    *quota = (Quota){store, limit, PTHREAD_MUTEX_INITIALIZER, .released = PTHREAD_COND_INITIALIZER};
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

typedef enum { DRY_RUN, ALL_OR_NOTHING, KEEP_MOST_RECENT } EvictionMode;

// Evicts traces to free `*excess` bytes, and subtracts what it frees.
static bool evict(Store *store, int64_t *excess, EvictionMode mode, Error *error) {
  Candidates found = {.paths = store_paths(store)};
  bool ok = catalog_visit_derived(store_catalog(store), add_candidate, &found, error);
  Candidate *list = BUFFER_ITEMS(Candidate, &found.list);
  size_t count = BUFFER_COUNT(Candidate, &found.list);
  if (mode == DRY_RUN) {
    *excess -= found.bytes;
  } else if (ok && count && (mode != ALL_OR_NOTHING || found.bytes >= *excess)) {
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

// The static functions from here on are called with the lock held.

static bool measure(Quota *quota, Error *error) {
  bool ok = quota_measure(quota, &quota->stored, error);
  quota->stored_until = ok ? monotonic_seconds() + MEASURE_SECONDS : 0;
  return ok;
}

static int64_t excess_with(const Quota *quota, int64_t more) {
  return saturating_add(quota->stored + quota->reserved - quota->limit, more);
}

// An upload that is being stored counts twice for a moment, which must not cost anyone anything.
static bool measure_exactly(Quota *quota, int64_t more, Error *error) {
  while (measure(quota, error)) {
    if (excess_with(quota, more) <= 0 || !quota->settling) return true;
    pthread_cond_wait(&quota->released, &quota->lock);
  }
  return false;
}

// Whether `size` bytes would fit if nothing else were on its way.
static bool fits_alone(Quota *quota, int64_t size, Error *error) {
  if (size > quota->limit) {
    return FAIL(error, ERROR_NO_SPACE,
                "it is larger than the store's limit of %s; --max-store-size raises it",
                format_size(quota->limit).text);
  }
  int64_t excess = quota->stored - quota->limit + size;
  return evict(quota->store, &excess, DRY_RUN, error) &&
         (excess <= 0 ||
          FAIL(error, ERROR_NO_SPACE,
               "the store would exceed its limit of %s, and too little of it can be evicted; "
               "delete traces, or raise --max-store-size",
               format_size(quota->limit).text));
}

static bool make_room(Quota *quota, int64_t size, const Reservation *own, Error *error) {
  int64_t more = size - own->bytes;
  if (monotonic_seconds() < quota->stored_until && excess_with(quota, more) <= 0) return true;
  if (!measure_exactly(quota, more, error)) return false;
  int64_t excess = excess_with(quota, more);
  if (excess <= 0) return true;
  bool ok = evict(quota->store, &excess, ALL_OR_NOTHING, error) && measure(quota, error);
  if (!ok || excess <= 0) return ok;
  if (!fits_alone(quota, size, error)) return false;
  int64_t others = quota->reserved - own->bytes;
  return FAIL(error, ERROR_NO_SPACE,
              "the store's limit of %s leaves no room beside %s; try again later, or raise "
              "--max-store-size",
              format_size(quota->limit).text,
              others ? "other uploads that are arriving" : "the traces that are in use");
}

static void release(Quota *quota, Reservation *reservation) {
  quota->reserved -= reservation->bytes;
  quota->settling -= reservation->is_settling;
  quota->stored_until = 0;
  *reservation = (Reservation){0};
  pthread_cond_broadcast(&quota->released);
}

bool quota_check(Quota *quota, int64_t size, Error *error) {
  if (!quota->limit || !size) return true;
  pthread_mutex_lock(&quota->lock);
  bool ok = measure(quota, error) && fits_alone(quota, size, error);
  pthread_mutex_unlock(&quota->lock);
  return ok;
}

bool quota_reserve(Quota *quota, int64_t size, Reservation *reservation, Error *error) {
  if (!quota->limit || size <= reservation->bytes) return true;
  pthread_mutex_lock(&quota->lock);
  bool ok = make_room(quota, size, reservation, error);
  if (ok) {
    quota->reserved += size - reservation->bytes;
    reservation->bytes = size;
  } else {
    release(quota, reservation);
  }
  pthread_mutex_unlock(&quota->lock);
  return ok;
}

void quota_settle(Quota *quota, Reservation *reservation) {
  if (!reservation->bytes) return;
  pthread_mutex_lock(&quota->lock);
  quota->settling += !reservation->is_settling;
  reservation->is_settling = true;
  pthread_mutex_unlock(&quota->lock);
}

void quota_release(Quota *quota, Reservation *reservation) {
  if (!reservation->bytes) return;
  pthread_mutex_lock(&quota->lock);
  release(quota, reservation);
  pthread_mutex_unlock(&quota->lock);
}

bool quota_trim(Quota *quota, Error *error) {
  if (!quota->limit) return true;
  pthread_mutex_lock(&quota->lock);
  bool ok = measure(quota, error);
  int64_t excess = excess_with(quota, 0);
  if (quota->settling) excess -= quota->reserved;
  ok = ok && (excess <= 0 || evict(quota->store, &excess, KEEP_MOST_RECENT, error));
  pthread_mutex_unlock(&quota->lock);
  return ok;
}

void quota_destroy(Quota *quota) { free(quota); }
