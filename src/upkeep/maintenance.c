#include "upkeep/maintenance.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "base/log.h"
#include "base/progress.h"
#include "import/runs/grouping.h"
#include "upkeep/watcher.h"

typedef enum { WATCH, GROUP, EXPIRE, TRIM, CATCH_UP, RECOVER, PERIODIC_JOB_COUNT } PeriodicJob;

// However large the store or a directory grows, each job takes at most this fraction of a core.
static const double MAX_CPU_FRACTION = 0.05;

struct Maintenance {
  const MaintenanceSettings *settings;
  Store *store;
  Worker *worker;
  Quota *quota;
  Buffer watchers;  // Watcher *
  double due[PERIODIC_JOB_COUNT];
  // How long the running job spent on taking in new files. That does not lengthen its pause, or the
  // ranks of a large job would trickle in over many minutes.
  double intake_seconds;
};

static bool watch(Maintenance *maintenance, Error *error) {
  (void)error;
  for (size_t i = 0; i < BUFFER_COUNT(Watcher *, &maintenance->watchers); i++) {
    maintenance->intake_seconds += watcher_scan(BUFFER_ITEMS(Watcher *, &maintenance->watchers)[i]);
  }
  return true;
}

// The worker groups a file as soon as it is imported. This takes those that it has missed.
static bool group(Maintenance *maintenance, Error *error) {
  static const double MAX_SECONDS = 0.2;
  double start = monotonic_seconds();
  bool ok = group_waiting_files(maintenance->store, MAX_SECONDS, error);
  maintenance->intake_seconds = monotonic_seconds() - start;
  return ok;
}

static bool remove_expired(void *store, Entry *entry, Error *error) {
  if (!store_remove(store, entry->id, error)) return false;
  log_line("%s: deleted %s, which was older than --retain", entry->name, entry->id.text);
  return true;
}

static bool expire(Maintenance *maintenance, Error *error) {
  double age = maintenance->settings->retained_age;
  double cutoff = fmax((double)time(NULL) - age, 0);
  return !age || catalog_visit_older(store_catalog(maintenance->store), (int64_t)(cutoff * 1000),
                                     remove_expired, maintenance->store, error);
}

static bool trim(Maintenance *maintenance, Error *error) {
  return quota_trim(maintenance->quota, error);
}

// Retries what a full disk or a lack of memory left undone. The first failure was logged, so
// further ones are not.
static bool catch_up(Maintenance *maintenance, Error *error) {
  (void)error;
  store_finish_removals(maintenance->store, &(Error){0});
  worker_record_failures(maintenance->worker);
  return true;
}

static bool recover(Maintenance *maintenance, Error *error) {
  store_create_reserve(maintenance->store);
  quota_review(maintenance->quota);
  return store_recover(maintenance->store, error) &&
         worker_resume(maintenance->worker, false, error);
}

static const struct {
  bool (*run)(Maintenance *maintenance, Error *error);
  double seconds_between;
} PERIODIC_JOBS[] = {
    [WATCH] = {watch, 0.5}, [GROUP] = {group, 1},       [EXPIRE] = {expire, 1},
    [TRIM] = {trim, 1},     [CATCH_UP] = {catch_up, 1}, [RECOVER] = {recover, 600},
};

Maintenance *maintenance_create(const MaintenanceSettings *settings, Store *store, Worker *worker,
                                Quota *quota, Error *error) {
  Maintenance *maintenance = allocate(sizeof *maintenance, error);
  if (!maintenance) return NULL;
  *maintenance = (Maintenance){settings, store, worker, .quota = quota};
  maintenance->due[RECOVER] = monotonic_seconds() + PERIODIC_JOBS[RECOVER].seconds_between;
  size_t count = BUFFER_COUNT(const char *, &settings->watched);
  bool ok = buffer_reserve(&maintenance->watchers, count * sizeof(Watcher *)) || FAIL_MEMORY(error);
  for (size_t i = 0; ok && i < count; i++) {
    Watcher *watcher = watcher_create(BUFFER_ITEMS(const char *, &settings->watched)[i],
                                      settings->watch_quiet, store, worker, error);
    ok = watcher && buffer_append(&maintenance->watchers, (void *)&watcher, sizeof(Watcher *));
  }
  if (ok) return maintenance;
  maintenance_destroy(maintenance);
  return NULL;
}

double maintenance_run_due(Maintenance *maintenance) {
  enum { SECONDS_AFTER_FAILURE = 60 };
  double next = INFINITY;
  for (PeriodicJob job = 0; job < PERIODIC_JOB_COUNT; job++) {
    double start = monotonic_seconds();
    if (start >= maintenance->due[job]) {
      Error error = {0};
      maintenance->intake_seconds = 0;
      bool ok = PERIODIC_JOBS[job].run(maintenance, &error);
      if (!ok) log_line("%s", error.message);
      double pause = ok ? PERIODIC_JOBS[job].seconds_between : SECONDS_AFTER_FAILURE;
      double overhead = monotonic_seconds() - start - maintenance->intake_seconds;
      maintenance->due[job] = start + fmax(pause, overhead / MAX_CPU_FRACTION);
    }
    next = fmin(next, maintenance->due[job]);
  }
  return fmax(next - monotonic_seconds(), 0);
}

void maintenance_destroy(Maintenance *maintenance) {
  if (!maintenance) return;
  for (size_t i = 0; i < BUFFER_COUNT(Watcher *, &maintenance->watchers); i++) {
    watcher_destroy(BUFFER_ITEMS(Watcher *, &maintenance->watchers)[i]);
  }
  buffer_free(&maintenance->watchers);
  free(maintenance);
}
