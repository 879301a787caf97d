#include "import/worker.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "base/parallel_jobs.h"
#include "base/priority.h"
#include "base/signal_stack.h"
#include "base/timed_wait.h"
#include "import/queue.h"
#include "import/resume.h"
#include "import/runs/grouping.h"

struct Worker {
  Store *store;
  ImportOptions options;
  size_t thread_count;
  pthread_t threads[MAX_JOBS];
  atomic_bool stopping;
  atomic_uint_fast64_t imported;
  atomic_uint_fast64_t failed;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  Queue queue;
  Job *unrecorded;  // failed jobs that the catalog does not show as failed yet
};

static bool keep_going(void *context, double done) {
  (void)done;
  return !((Worker *)context)->stopping;
}

static bool import_job(Worker *worker, const Job *job, Entry *entry, Error *error) {
  ImportSource source = {job->fd, job->is_merge ? &job->plan : NULL};
  // From here on, a crash counts against this import.
  catalog_set_progress(store_catalog(worker->store), job->id, 0, &(Error){0});
  return catalog_find(store_catalog(worker->store), job->id.text, entry, error) &&
         (source.plan || source.fd >= 0
              ? import_run(worker->store, entry, source, worker->options, error)
              : resume_import(worker->store, entry, worker->options, error));
}

// Returns false only if the job failed and the failure could not be recorded.
static bool run_job(Worker *worker, Job *job) {
  Entry entry = {0};
  Error recording = {0};
  if (import_job(worker, job, &entry, &job->failure)) {
    worker->imported++;
    import_log_warnings(&entry);
    log_line("%s: ready as %s", entry.name, entry.id.text);
    // The daemon's upkeep tries again, and logs a failure.
    if (entry.needs_grouping) group_file(worker->store, &entry, &(Error){0});
  } else if (job->failure.code != ERROR_CANCELLED) {
    worker->failed += *entry.id.text != '\0';
    if (*entry.id.text) log_line("%s: %s", entry.name, job->failure.message);
    if (!store_mark_failed(worker->store, job->id, &job->failure, &recording)) {
      log_line("cannot record yet that %s failed: %s", job->id.text, recording.message);
    }
  }
  entry_clear(&entry);
  return !error_occurred(&recording);
}

static void release(Job *job) {
  if (job->fd >= 0) close(job->fd);
  merge_plan_free(&job->plan);
}

static void *run_jobs(void *context) {
  SignalStack signal_stack;
  signal_stack_use(&signal_stack);
  priority_lower(0);
  Worker *worker = context;
  pthread_mutex_lock(&worker->lock);
  while (!worker->stopping) {
    Job *job = queue_start(&worker->queue);
    if (!job) {
      pthread_cond_wait(&worker->changed, &worker->lock);
      continue;
    }
    pthread_mutex_unlock(&worker->lock);
    bool is_recorded = run_job(worker, job);
    release(job);
    pthread_mutex_lock(&worker->lock);
    queue_finish(&worker->queue, job);
    if (is_recorded) {
      free(job);
    } else {
      job->next = worker->unrecorded;
      worker->unrecorded = job;
    }
    pthread_cond_broadcast(&worker->changed);
  }
  pthread_mutex_unlock(&worker->lock);
  return NULL;
}

Worker *worker_create(Store *store, bool strict, size_t jobs, Error *error) {
  Worker *worker = allocate(sizeof *worker, error);
  if (!worker) return NULL;
  *worker = (Worker){.store = store,
                     .options = {strict, jobs, keep_going, worker},
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
  while (worker->thread_count < jobs &&
         pthread_create(&worker->threads[worker->thread_count], NULL, run_jobs, worker) == 0)
    worker->thread_count++;
  if (worker->thread_count) return worker;
  free(worker);
  error_set(error, ERROR_SYSTEM, "cannot start a thread");
  return NULL;
}

// Takes ownership of the descriptor and plan in `wanted`. A job is allocated before its entry is
// created, so that running out of memory cannot leave an entry without a job.
static Job *job_create(Job wanted, Error *error) {
  Job *job = allocate(sizeof *job, error);
  if (job) *job = wanted;
  if (!job) release(&wanted);
  return job;
}

static void job_destroy(Job *job) {
  if (job) release(job);
  free(job);
}

static void enqueue(Worker *worker, Job *job, const char *submitter) {
  snprintf(job->submitter, sizeof job->submitter, "%s", submitter);
  pthread_mutex_lock(&worker->lock);
  queue_add(&worker->queue, job);
  pthread_cond_broadcast(&worker->changed);
  pthread_mutex_unlock(&worker->lock);
}

static bool collect_job(void *jobs, Entry *entry, Error *error) {
  Job job = {.id = entry->id,
             .sha256 = entry->sha256,
             .fd = -1,
             .is_crash_suspect = entry->crashes || entry->kills};
  return BUFFER_PUSH((Buffer *)jobs, job) || FAIL_MEMORY(error);
}

bool worker_resume(Worker *worker, bool at_start, Error *error) {
  const char *importer = path_base_name(store_work_directory(worker->store));
  Buffer jobs = {0};
  bool ok = resume_visit_pending(worker->store, at_start, collect_job, &jobs, error);
  for (size_t i = BUFFER_COUNT(Job, &jobs); ok && i-- > 0;) {
    Job *job = job_create(BUFFER_ITEMS(Job, &jobs)[i], error);
    ok = job != NULL;
    if (job && catalog_claim(store_catalog(worker->store), job->id, importer, &(Error){0})) {
      enqueue(worker, job, "an earlier daemon");
    } else {
      job_destroy(job);
    }
  }
  buffer_free(&jobs);
  return ok;
}

static bool record_watched(Worker *worker, Submission submission, TraceId id, Error *error) {
  return catalog_add_watched(store_catalog(worker->store), submission.watched_path,
                             submission.watched_version, id, error);
}

static bool record_recipe(Worker *worker, const Job *job, Submission submission, Error *error) {
  Buffer recipe = {0};
  resume_write_recipe(&job->plan, submission.binaries_name, &recipe);
  bool ok = buffer_check(&recipe, error) &&
            catalog_set_recipe(store_catalog(worker->store), job->id, buffer_text(&recipe), error);
  buffer_free(&recipe);
  return ok;
}

// A watched file is recorded before it is queued. Otherwise one that crashes the daemon would be
// submitted anew, with no crashes counted.
static bool queue_new(Worker *worker, Job *job, Submission submission, Error *error) {
  if (submission.watched_path
          ? record_watched(worker, submission, job->id, error)
          : !submission.is_durable || record_recipe(worker, job, submission, error)) {
    enqueue(worker, job, submission.submitter);
    return true;
  }
  store_remove(worker->store, job->id, &(Error){0});
  return false;
}

// Called after an import_submit function, which may have failed. Queues a new entry, or lists one
// that is already ready. Takes ownership of the job.
static bool queue_or_reuse(Worker *worker, Job *job, Submission submission, Entry *entry,
                           Error *error) {
  job->id = entry->id;
  if (!error_occurred(error) && entry->state == STATE_QUEUED &&
      queue_new(worker, job, submission, error)) {
    return true;
  }
  job_destroy(job);
  return !error_occurred(error) && (!worker->options.strict || import_check_strict(entry, error)) &&
         store_keep(worker->store, entry, submission.naming, error) &&
         (!submission.watched_path || record_watched(worker, submission, entry->id, error));
}

bool worker_submit_file(Worker *worker, int fd, const char *path, Submission submission,
                        Entry *entry, Error *error) {
  Job *job = job_create((Job){.fd = fd}, error);
  if (!job) return false;
  import_submit_file(worker->store, fd, path, submission.naming, true, entry, error);
  return queue_or_reuse(worker, job, submission, entry, error);
}

bool worker_submit_merge(Worker *worker, MergePlan *plan, Submission submission, Entry *entry,
                         Error *error) {
  Job *job = job_create((Job){.fd = -1, .is_merge = true, .plan = *plan}, error);
  *plan = (MergePlan){0};
  if (!job) return false;
  if (import_submit_merge(worker->store, &job->plan, submission.binaries, submission.naming, true,
                          entry, error) &&
      submission.binaries &&
      !merge_plan_add_upload(&job->plan,
                             store_upload_path(store_paths(worker->store), entry->id).text,
                             submission.binaries_name, error)) {
    store_remove(worker->store, entry->id, &(Error){0});
  }
  return queue_or_reuse(worker, job, submission, entry, error);
}

bool worker_submit_upload(Worker *worker, const char *file, const Digest *sha256,
                          Submission submission, Entry *entry, Error *error) {
  Job *job = job_create((Job){.sha256 = *sha256, .fd = -1}, error);
  if (!job) return false;
  import_submit_upload(worker->store, file, sha256, submission.naming, entry, error);
  submission.is_durable = false;  // an upload is resumed without a recipe
  return queue_or_reuse(worker, job, submission, entry, error);
}

bool worker_find_unrecorded(Worker *worker, TraceId id, Error *failure) {
  pthread_mutex_lock(&worker->lock);
  const Job *job = worker->unrecorded;
  while (job && strcmp(job->id.text, id.text) != 0) job = job->next;
  if (job) *failure = job->failure;
  pthread_mutex_unlock(&worker->lock);
  return job != NULL;
}

void worker_record_failures(Worker *worker) {
  pthread_mutex_lock(&worker->lock);
  for (Job *job; (job = worker->unrecorded) &&
                 store_mark_failed(worker->store, job->id, &job->failure, &(Error){0});
       free(job)) {
    worker->unrecorded = job->next;
  }
  pthread_mutex_unlock(&worker->lock);
}

Trace *worker_open_trace(Worker *worker, Entry *entry, Error *error) {
  return import_open_trace(worker->store, entry, worker->options, error);
}

bool worker_add_to_plan(Worker *worker, const char *id, MergePlan *plan, Error *error) {
  return import_add_to_plan(worker->store, id, worker->options, plan, error);
}

bool worker_plan_symbolizing(Worker *worker, const char *id, MergePlan *plan, Error *error) {
  return import_plan_symbolizing(worker->store, id, worker->options, plan, error);
}

size_t worker_job_count(const Worker *worker) { return worker->options.jobs; }

void worker_withdraw(Worker *worker, TraceId id) {
  pthread_mutex_lock(&worker->lock);
  Job *job = queue_withdraw(&worker->queue, id);
  pthread_mutex_unlock(&worker->lock);
  job_destroy(job);
}

WorkerCounts worker_counts(Worker *worker, const char *submitter) {
  pthread_mutex_lock(&worker->lock);
  WorkerCounts counts = {queue_count(worker->queue.waiting, submitter),
                         queue_count(worker->queue.running, submitter), worker->imported,
                         worker->failed};
  pthread_mutex_unlock(&worker->lock);
  return counts;
}

void worker_wait_for_import(Worker *worker) {
  pthread_mutex_lock(&worker->lock);
  wait_for_signal(&worker->changed, &worker->lock, 0.1);
  pthread_mutex_unlock(&worker->lock);
}

void worker_stop(Worker *worker) {
  if (!worker) return;
  pthread_mutex_lock(&worker->lock);
  worker->stopping = true;
  pthread_cond_broadcast(&worker->changed);
  pthread_mutex_unlock(&worker->lock);
}

void worker_destroy(Worker *worker) {
  if (!worker) return;
  worker_stop(worker);
  for (size_t i = 0; i < worker->thread_count; i++) pthread_join(worker->threads[i], NULL);
  for (Job *job; (job = queue_start(&worker->queue)); job_destroy(job)) {
    queue_finish(&worker->queue, job);
  }
  // The next daemon retries these imports.
  for (Job *job; (job = worker->unrecorded); free(job)) worker->unrecorded = job->next;
  free(worker);
}
