#include "fleet/backlog.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "base/log.h"
#include "fleet/publisher.h"
#include "fleet/schema.h"

static const double MIN_PAUSE = 0.25;
static const double MAX_PAUSE_AFTER_FAILURE = 5;
// However large the store grows, looking for changes takes at most this fraction of a core.
static const double MAX_CPU_FRACTION = 0.05;
// This often every trace is checked, in case ClickHouse has lost it, and one that failed is
// retried.
static const double SECONDS_BETWEEN_AUDITS = 600;
static const double REQUEST_TIME_LIMIT = 300;

// What became of a trace, as it was at `stamp`.
typedef struct {
  uint64_t stamp;
  bool has_failed;
} Outcome;

struct Backlog {
  const FleetSettings *settings;
  Store *store;
  pthread_t thread;
  atomic_bool is_stopping;
  pthread_mutex_t lock;  // for all below
  pthread_cond_t wake;
  Interner ids;
  Buffer outcomes;  // Outcome, by id
  BacklogCounts counts;
};

typedef struct {
  Backlog *backlog;
  bool takes_all;
  Buffer *ids;  // TraceId: those to publish; may be NULL
  int64_t waiting;
} Scan;

static bool scan_entry(void *context, Entry *entry, Error *error) {
  Scan *scan = context;
  Backlog *backlog = scan->backlog;
  if (entry->state != STATE_READY) return true;
  pthread_mutex_lock(&backlog->lock);
  uint32_t id = interner_find(&backlog->ids, KEY_OF(entry->id));
  Outcome outcome = id ? BUFFER_ITEMS(Outcome, &backlog->outcomes)[id] : (Outcome){0};
  pthread_mutex_unlock(&backlog->lock);
  bool has_changed = outcome.stamp != publication_stamp(entry);
  scan->waiting += has_changed || outcome.has_failed;
  return !scan->ids || !(has_changed || scan->takes_all) || BUFFER_PUSH(scan->ids, entry->id) ||
         FAIL_MEMORY(error);
}

static bool scan_run(void *scan, Entry *entry, Error *error) {
  return !entry_is_run(entry) || scan_entry(scan, entry, error);
}

// The first listing has the files of runs, and the second the runs.
static bool scan_store(Scan *scan, Error *error) {
  Catalog *catalog = store_catalog(scan->backlog->store);
  return catalog_visit_listed(catalog, (CatalogPage){0}, scan_entry, scan, error) &&
         catalog_visit_listed(catalog, (CatalogPage){.shows_runs = true}, scan_run, scan, error);
}

bool backlog_count(Backlog *backlog, BacklogCounts *counts, Error *error) {
  Scan scan = {backlog, .takes_all = false};
  bool ok = scan_store(&scan, error);
  pthread_mutex_lock(&backlog->lock);
  *counts = backlog->counts;
  pthread_mutex_unlock(&backlog->lock);
  counts->waiting = scan.waiting;
  return ok;
}

// If memory runs out, the trace is merely looked up again.
static void note_publication(void *context, const Publication *publication) {
  Backlog *backlog = context;
  bool has_failed = publication->kind == PUBLICATION_FAILED;
  pthread_mutex_lock(&backlog->lock);
  size_t size = (interner_count(&backlog->ids) + 2) * sizeof(Outcome);
  if (buffer_zero_extend(&backlog->outcomes, size)) {
    uint32_t id = interner_add(&backlog->ids, KEY_OF(publication->id), &(Error){0});
    BUFFER_ITEMS(Outcome, &backlog->outcomes)[id] = (Outcome){publication->stamp, has_failed};
  }
  backlog->counts.failures += has_failed;
  backlog->counts.published += !has_failed && publication->kind != PUBLICATION_UNCHANGED;
  pthread_mutex_unlock(&backlog->lock);
}

static bool is_wanted(void *context, double done) {
  (void)done;
  const Backlog *backlog = context;
  return !backlog->is_stopping;
}

static ClickHouse *connect_to_server(Backlog *backlog, Error *error) {
  Progress progress = {.report = is_wanted, .context = backlog};
  return clickhouse_open(backlog->settings, progress, REQUEST_TIME_LIMIT, error);
}

static bool publish(Backlog *backlog, const Buffer *ids, bool is_audit, Error *error) {
  const FleetSettings *settings = backlog->settings;
  FleetSchema schema;
  Publisher publisher = {backlog->store,
                         connect_to_server(backlog, error),
                         {.jobs = 1, is_wanted, backlog},
                         settings->publishes_events,
                         .report = note_publication,
                         .context = backlog};
  bool ok =
      publisher.server &&
      (!is_audit || fleet_schema_create(&schema, publisher.server, settings->cluster, error)) &&
      publisher_publish(&publisher, BUFFER_ITEMS(TraceId, ids), BUFFER_COUNT(TraceId, ids), error);
  pthread_mutex_lock(&backlog->lock);
  backlog->counts.is_up = ok;
  backlog->counts.failures += !ok;
  if (ok) backlog->counts.rows += (int64_t)publisher.uploader.row_count;
  pthread_mutex_unlock(&backlog->lock);
  clickhouse_close(publisher.server);
  publisher_free(&publisher);
  return ok;
}

static void pause_for(Backlog *backlog, double seconds) {
  double end = monotonic_seconds() + seconds;
  struct timespec deadline = {(time_t)end, (long)(fmod(end, 1) * 1e9)};
  pthread_mutex_lock(&backlog->lock);
  while (!backlog->is_stopping &&
         pthread_cond_clockwait(&backlog->wake, &backlog->lock, CLOCK_MONOTONIC, &deadline) == 0) {
  }
  pthread_mutex_unlock(&backlog->lock);
}

// An outage is logged when it begins and when it ends. An audit follows it, since ClickHouse may
// have come back without its tables.
static void *keep_publishing(void *context) {
  Backlog *backlog = context;
  double next_audit = 0;
  double pause_after_failure = 0;
  while (!backlog->is_stopping) {
    Error error = {0};
    Buffer ids = {0};
    double start = monotonic_seconds();
    Scan scan = {backlog, start >= next_audit, .ids = &ids};
    bool ok = scan_store(&scan, &error);
    double pause = fmax(MIN_PAUSE, (monotonic_seconds() - start) / MAX_CPU_FRACTION);
    if (ok && (ids.size || scan.takes_all)) ok = publish(backlog, &ids, scan.takes_all, &error);
    buffer_free(&ids);
    if (ok && scan.takes_all) next_audit = monotonic_seconds() + SECONDS_BETWEEN_AUDITS;
    if (ok && pause_after_failure) log_line("publishing to ClickHouse has caught up");
    if (!ok && !pause_after_failure && !backlog->is_stopping)
      log_line("publishing is held up, and will be retried: %s", error.message);
    if (!ok) next_audit = 0;
    pause_after_failure = ok ? 0 : fmin(pause_after_failure + MIN_PAUSE, MAX_PAUSE_AFTER_FAILURE);
    pause_for(backlog, fmax(pause, pause_after_failure));
  }
  return NULL;
}

Backlog *backlog_start(const FleetSettings *settings, Store *store, Error *error) {
  Backlog *backlog = allocate(sizeof *backlog, error);
  if (!backlog) return NULL;
  *backlog = (Backlog){settings, store, .lock = PTHREAD_MUTEX_INITIALIZER,
                       .wake = PTHREAD_COND_INITIALIZER};
  ClickHouse *server = connect_to_server(backlog, error);
  bool ok = server != NULL;
  clickhouse_close(server);
  if (ok && (errno = pthread_create(&backlog->thread, NULL, keep_publishing, backlog)) != 0)
    ok = FAIL_ERRNO(error, "cannot start publishing");
  if (ok) return backlog;
  free(backlog);
  return NULL;
}

void backlog_stop(Backlog *backlog) {
  if (!backlog) return;
  pthread_mutex_lock(&backlog->lock);
  backlog->is_stopping = true;
  pthread_cond_signal(&backlog->wake);
  pthread_mutex_unlock(&backlog->lock);
  pthread_join(backlog->thread, NULL);
  interner_free(&backlog->ids);
  buffer_free(&backlog->outcomes);
  free(backlog);
}
