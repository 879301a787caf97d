#include "ingest/worker.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/log.h"
#include "base/side_by_side.h"
#include "ingest/import.h"

typedef struct Job {
  TraceId id;
  int fd;  // -1 for an upload, which is opened when its turn comes
  bool is_merge;
  Plan plan;
  STAILQ_ENTRY(Job) link;
} Job;

struct Worker {
  Store *store;
  bool strict;
  size_t jobs;
  size_t thread_count;
  pthread_t threads[MOST_JOBS];
  atomic_bool stopping;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  STAILQ_HEAD(, Job) queue;
};

static bool keep_going(void *context, double done) {
  (void)done;
  return !((Worker *)context)->stopping;
}

static bool open_upload(const Worker *worker, Job *job, Error *error) {
  job->fd = open(store_upload_path(worker->store, job->id).text, O_RDONLY | O_CLOEXEC);
  return job->fd >= 0 || FAIL_ERRNO(error, "cannot open the upload");
}

static void run_job(Worker *worker, Job *job) {
  Entry entry = {0};
  Error error = {0};
  ImportOptions options = {worker->strict, worker->jobs, keep_going, worker};
  if (catalog_find(store_catalog(worker->store), job->id.text, &entry, &error) &&
      (job->is_merge || job->fd >= 0 || open_upload(worker, job, &error)) &&
      import_run(worker->store, &entry, (ImportSource){job->fd, job->is_merge ? &job->plan : NULL},
                 options, &error)) {
    import_log_warnings(&entry);
    log_line("%s: ready as %s", entry.name, entry.id.text);
  } else if (error.code != ERROR_CANCELLED) {
    if (*entry.name) log_line("%s: %s", entry.name, error.message);
    store_mark_failed(worker->store, job->id, &error);
  }
  entry_clear(&entry);
}

// NULL once the queue is empty and the worker is stopping.
static Job *take_job(Worker *worker) {
  pthread_mutex_lock(&worker->lock);
  pthread_cond_broadcast(&worker->changed);  // the job before is done
  while (STAILQ_EMPTY(&worker->queue) && !worker->stopping) {
    pthread_cond_wait(&worker->changed, &worker->lock);
  }
  Job *job = STAILQ_FIRST(&worker->queue);
  if (job) STAILQ_REMOVE_HEAD(&worker->queue, link);
  pthread_mutex_unlock(&worker->lock);
  return job;
}

static void release(Job *job) {
  if (job->fd >= 0) close(job->fd);
  plan_free(&job->plan);
}

static void *run_jobs(void *context) {
  Worker *worker = context;
  for (Job *job; (job = take_job(worker)); free(job)) {
    if (!worker->stopping) run_job(worker, job);
    release(job);
  }
  return NULL;
}

static bool enqueue(Worker *worker, Job wanted, Error *error) {
  Job *job = allocate(sizeof *job, error);
  if (!job) {
    store_mark_failed(worker->store, wanted.id, error);
    return false;
  }
  *job = wanted;
  pthread_mutex_lock(&worker->lock);
  STAILQ_INSERT_TAIL(&worker->queue, job, link);
  pthread_cond_broadcast(&worker->changed);
  pthread_mutex_unlock(&worker->lock);
  return true;
}

static bool enqueue_upload(void *worker, Entry *entry, Error *error) {
  return enqueue(worker, (Job){.id = entry->id, .fd = -1}, error);
}

Worker *worker_create(Store *store, bool strict, size_t jobs, Error *error) {
  Worker *worker = allocate(sizeof *worker, error);
  if (!worker) return NULL;
  *worker = (Worker){.store = store,
                     .strict = strict,
                     .jobs = jobs,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
  STAILQ_INIT(&worker->queue);
  while (worker->thread_count < jobs &&
         pthread_create(&worker->threads[worker->thread_count], NULL, run_jobs, worker) == 0)
    worker->thread_count++;
  if (!worker->thread_count) {
    free(worker);
    error_set(error, ERROR_SYSTEM, "cannot start a thread");
    return NULL;
  }
  if (store_adopt_uploads(store, enqueue_upload, worker, error)) return worker;
  worker_destroy(worker);
  return NULL;
}

// After the entry's submission, which may have failed. Takes over what the job holds.
static bool queue_or_reuse(Worker *worker, Job job, const char *name, Entry *entry, Error *error) {
  job.id = entry->id;
  if (!error_occurred(error) && entry->state == STATE_QUEUED && enqueue(worker, job, error))
    return true;
  release(&job);
  return !error_occurred(error) && (!worker->strict || import_check_strict(entry, error)) &&
         store_keep(worker->store, entry, name, error);
}

bool worker_submit_file(Worker *worker, int fd, const char *path, const char *name, Entry *entry,
                        Error *error) {
  import_submit_file(worker->store, fd, path, name, true, entry, error);
  return queue_or_reuse(worker, (Job){.fd = fd}, name, entry, error);
}

bool worker_submit_merge(Worker *worker, Plan *plan, const char *name, Entry *entry, Error *error) {
  Job job = {.fd = -1, .is_merge = true, .plan = *plan};
  *plan = (Plan){0};
  import_submit_merge(worker->store, &job.plan, name, true, entry, error);
  return queue_or_reuse(worker, job, name, entry, error);
}

bool worker_submit_upload(Worker *worker, const char *upload, const char *name, Entry *entry,
                          Error *error) {
  entry_clear(entry);
  entry_set_name(entry, text_of(name));
  entry->listed = true;
  return store_submit(worker->store, entry, upload, error) && enqueue_upload(worker, entry, error);
}

void worker_pause(Worker *worker) {
  enum { BILLION = 1000000000 };
  struct timespec until;
  clock_gettime(CLOCK_MONOTONIC, &until);
  until.tv_nsec += BILLION / 10;
  until.tv_sec += until.tv_nsec / BILLION;
  until.tv_nsec %= BILLION;
  pthread_mutex_lock(&worker->lock);
  pthread_cond_clockwait(&worker->changed, &worker->lock, CLOCK_MONOTONIC, &until);
  pthread_mutex_unlock(&worker->lock);
}

void worker_destroy(Worker *worker) {
  if (!worker) return;
  pthread_mutex_lock(&worker->lock);
  worker->stopping = true;
  pthread_cond_broadcast(&worker->changed);
  pthread_mutex_unlock(&worker->lock);
  for (size_t i = 0; i < worker->thread_count; i++) pthread_join(worker->threads[i], NULL);
  free(worker);
}
