#include "upkeep/quota.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/numbers.h"
#include "base/quantity.h"
#include "base/timed_wait.h"
#include "import/origin.h"
#include "store/usage.h"

// An upload is charged for each piece, and most pieces make do with a recent measure.
static const double MEASURE_SECONDS = 0.05;
static const double MAX_SETTLING_SECONDS = 10;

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
  if (quota) quota_review(quota);
  return quota;
}

int64_t quota_limit(const Quota *quota) { return quota->limit; }

void quota_review(Quota *quota) {
  store_measure(quota->store, &(int64_t){0}, &(Error){0});
  catalog_review_stranded(store_catalog(quota->store), &(Error){0});
}

// A walk through the traces that can be evicted, least recently used first.
typedef struct {
  DerivedFile file;
  int64_t bytes;
} Candidate;

static bool can_be_rebuilt(Store *store, TraceId id) {
  Entry entry = {0};
  bool can = catalog_find(store_catalog(store), id.text, &entry, &(Error){0}) &&
             entry.state == STATE_READY &&
             (!entry.listed || entry_is_run(&entry) || origin_exists(store_paths(store), &entry));
  entry_clear(&entry);
  return can;
}

// Using a trace only sets its file's time. The catalog learns of that here, which moves the trace
// to a later place in the walk. Times are recorded up to `now_ns`, so that the walk ends.
static bool next_candidate(Store *store, Candidate *candidate, int64_t now_ns, Error *error) {
  Catalog *catalog = store_catalog(store);
  DerivedFile *file = &candidate->file;
  while (catalog_next_derived(catalog, file, error)) {
    struct stat status;
    if (stat(store_trace_path(store_paths(store), file->id).text, &status) != 0) continue;
    int64_t used_ns = min_int64(usage_last_use_ns(&status), now_ns);
    if (used_ns > file->used_ns && catalog_set_used(catalog, file->id, used_ns, &(Error){0}))
      continue;
    candidate->bytes = status.st_size;
    if (can_be_rebuilt(store, file->id)) return true;
    catalog_set_used(catalog, file->id, USED_STRANDED, &(Error){0});
  }
  return false;
}

typedef enum { DRY_RUN, EVICT_ANY, KEEP_MOST_RECENT } EvictionMode;

// Evicts traces to free `*excess` bytes, and subtracts what it frees.
static bool evict(Store *store, int64_t *excess, EvictionMode mode, Error *error) {
  int64_t now_ns = (date_now_ms() + 1) * 1000000;
  Candidate next = {0};
  bool has_next = *excess > 0 && next_candidate(store, &next, now_ns, error);
  while (has_next && *excess > 0) {
    Candidate oldest = next;
    has_next = next_candidate(store, &next, now_ns, error);
    if (mode == KEEP_MOST_RECENT && !has_next) break;
    if (mode != DRY_RUN) {
      if (!store_evict(store, oldest.file.id, &(Error){0})) continue;
      log_line("evicted %s (%s)", oldest.file.id.text, format_size(oldest.bytes).text);
    }
    *excess -= oldest.bytes;
  }
  return !error_occurred(error);
}

// The static functions from here on are called with the lock held.

static bool measure(Quota *quota, Error *error) {
  bool ok = store_measure(quota->store, &quota->stored, error);
  quota->stored_until = ok ? monotonic_seconds() + MEASURE_SECONDS : 0;
  return ok;
}

static int64_t excess_with(const Quota *quota, int64_t more) {
  return saturating_add(quota->stored + quota->reserved - quota->limit, more);
}

// An upload that is being stored counts twice for a moment, which must not cost anyone anything.
static bool measure_exactly(Quota *quota, int64_t more, Error *error) {
  double end = monotonic_seconds() + MAX_SETTLING_SECONDS;
  while (measure(quota, error)) {
    double left = end - monotonic_seconds();
    if (excess_with(quota, more) <= 0 || !quota->settling || left <= 0) return true;
    wait_for_signal(&quota->released, &quota->lock, left);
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
  int64_t shortfall = excess;
  bool ok =
      evict(quota->store, &shortfall, DRY_RUN, error) &&
      (shortfall > 0 || (evict(quota->store, &excess, EVICT_ANY, error) && measure(quota, error)));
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
