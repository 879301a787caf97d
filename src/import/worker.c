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
#include "import/origin.h"
#include "import/queue.h"
#include "import/resume.h"
#include "import/runs/grouping.h"

// One for the express slot, and one for a job that has lost it and is still stopping.
enum { EXTRA_THREADS = 2 };

static const double POLL_SECONDS = 0.05;

// A thread that waits for a rebuild.
typedef struct Waiter {
  TraceId id;
  bool is_done;
  Error *error;
  struct Waiter *next;
} Waiter;

struct Worker {
  Store *store;
  WorkerSettings settings;
  size_t thread_count;
  pthread_t threads[MAX_JOBS + EXTRA_THREADS];
  atomic_bool stopping;
  atomic_uint_fast64_t imported;
  atomic_uint_fast64_t failed;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  Queue queue;
  Waiter *waiters;
  Job *unrecorded;  // failed jobs that the catalog does not show as failed yet
};

typedef struct {
  const Worker *worker;
  const Job *job;
  atomic_bool has_given_way;
} Attempt;

static bool keep_going(void *context, double done) {
  (void)done;
  Attempt *attempt = context;
  if (attempt->job->slot == SLOT_LOST) attempt->has_given_way = true;
  return !attempt->has_given_way && !attempt->worker->stopping;
}

static bool import_job(Attempt *attempt, Entry *entry, Error *error) {
  const Job *job = attempt->job;
  Store *store = attempt->worker->store;
  const WorkerSettings *settings = &attempt->worker->settings;
  ImportOptions options = {settings->strict, settings->jobs, keep_going, .context = attempt};
  if (job->kind == JOB_REBUILD) {
    return catalog_find(store_catalog(store), job->id.text, entry, error) &&
           import_rebuild(store, entry, options, error);
  }
  ImportSource source = {job->fd, job->kind == JOB_MERGE ? &job->plan : NULL};
  // From here on, a crash counts against this import.
  catalog_set_progress(store_catalog(store), job->id, 0, &(Error){0});
  return (!job->trials || job->fd < 0 || lseek(job->fd, 0, SEEK_SET) == 0 ||
          FAIL_ERRNO(error, "cannot read it again")) &&
         catalog_find(store_catalog(store), job->id.text, entry, error) &&
         (source.plan || source.fd >= 0 ? import_run(store, entry, source, options, error)
                                        : resume_import(store, entry, options, error));
}

// Returns false only if the job failed and the failure could not be recorded.
static bool record_import(Worker *worker, const Job *job, Entry *entry, bool succeeded) {
  Error recording = {0};
  if (succeeded) {
    worker->imported++;
    import_log_warnings(entry);
    log_line("%s: ready as %s", entry->name, entry->id.text);
    // The daemon's upkeep tries again, and logs a failure.
    if (entry->needs_grouping) group_file(worker->store, entry, &(Error){0});
  } else if (job->failure.code != ERROR_CANCELLED) {
    worker->failed += *entry->id.text != '\0';
    if (*entry->id.text) log_line("%s: %s", entry->name, job->failure.message);
    if (!store_mark_failed(worker->store, job->id, &job->failure, &recording)) {
      log_line("cannot record yet that %s failed: %s", job->id.text, recording.message);
    }
  }
  return !error_occurred(&recording);
}

typedef enum { ENDED, ENDED_UNRECORDED, GAVE_WAY } Outcome;

static Outcome run_job(Worker *worker, Job *job) {
  Attempt attempt = {worker, .job = job};
  Entry entry = {0};
  Outcome outcome = ENDED;
  bool succeeded = import_job(&attempt, &entry, &job->failure);
  if (!succeeded && attempt.has_given_way) {
    outcome = GAVE_WAY;
    job->failure = (Error){0};
    if (job->kind != JOB_REBUILD)
      catalog_set_queued(store_catalog(worker->store), job->id, &(Error){0});
  } else if (job->kind != JOB_REBUILD && !record_import(worker, job, &entry, succeeded)) {
    outcome = ENDED_UNRECORDED;
  }
  entry_clear(&entry);
  return outcome;
}

static void release(Job *job) {
  if (job->fd >= 0) close(job->fd);
  merge_plan_free(&job->plan);
}

// Called with the lock held.
static void answer_waiters(Worker *worker, const Job *job) {
  for (Waiter *waiter = worker->waiters; waiter && job->kind == JOB_REBUILD;
       waiter = waiter->next) {
    if (waiter->is_done || strcmp(waiter->id.text, job->id.text) != 0) continue;
    waiter->is_done = true;
    if (error_occurred(&job->failure)) *waiter->error = job->failure;
  }
  pthread_cond_broadcast(&worker->changed);
}

// Called with the lock held.
static void end_job(Worker *worker, Job *job, Outcome outcome) {
  queue_finish(&worker->queue, job);
  answer_waiters(worker, job);
  if (outcome == ENDED) {
    free(job);
  } else {
    job->next = worker->unrecorded;
    worker->unrecorded = job;
  }
}

static void *run_jobs(void *context) {
  SignalStack signal_stack;
  signal_stack_use(&signal_stack);
  priority_lower(0);
  Worker *worker = context;
  pthread_mutex_lock(&worker->lock);
  while (!worker->stopping) {
    Job *job = queue_start(&worker->queue, monotonic_seconds());
    if (!job && worker->queue.waiting) {  // a trial may run out
      wait_for_signal(&worker->changed, &worker->lock, POLL_SECONDS);
    } else if (!job) {
      pthread_cond_wait(&worker->changed, &worker->lock);
    } else {
      pthread_mutex_unlock(&worker->lock);
      Outcome outcome = run_job(worker, job);
      if (outcome != GAVE_WAY) release(job);
      pthread_mutex_lock(&worker->lock);
      if (outcome == GAVE_WAY) {
        queue_put_back(&worker->queue, job);
        pthread_cond_broadcast(&worker->changed);
      } else {
        end_job(worker, job, outcome);
      }
    }
  }
  pthread_mutex_unlock(&worker->lock);
  return NULL;
}

Worker *worker_create(Store *store, WorkerSettings settings, Error *error) {
  Worker *worker = allocate(sizeof *worker, error);
  if (!worker) return NULL;
  *worker = (Worker){store, settings, .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER, .queue.slots = settings.jobs};
  while (worker->thread_count < settings.jobs + EXTRA_THREADS &&
         pthread_create(&worker->threads[worker->thread_count], NULL, run_jobs, worker) == 0)
    worker->thread_count++;
  if (worker->thread_count) return worker;
  free(worker);
  error_set(error, ERROR_SYSTEM, "cannot start a thread");
  return NULL;
}

// A pipe has no size, so it never counts as small. It could not be read again.
static void set_size(const Worker *worker, Job *job, const Entry *entry) {
  int64_t limit = worker->settings.express_size;
  // The size of a merge is known only if it is of stored traces.
  job->size = job->kind != JOB_MERGE             ? origin_size(worker->store, entry, limit)
              : merge_plan_has_files(&job->plan) ? -1
                                                 : job->plan.stored_bytes;
  job->is_small = limit && job->size >= 0 && job->size <= limit;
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

typedef struct {
  const Worker *worker;
  Buffer jobs;  // Job
} Pending;

static bool collect_job(void *context, Entry *entry, Error *error) {
  Pending *pending = context;
  Job job = {.id = entry->id,
             .sha256 = entry->sha256,
             .fd = -1,
             .is_crash_suspect = entry->crashes || entry->kills};
  set_size(pending->worker, &job, entry);
  return BUFFER_PUSH(&pending->jobs, job) || FAIL_MEMORY(error);
}

bool worker_resume(Worker *worker, bool at_start, Error *error) {
  const char *importer = path_base_name(store_work_directory(worker->store));
  Pending pending = {.worker = worker};
  bool ok = resume_visit_pending(worker->store, at_start, collect_job, &pending, error);
  for (size_t i = BUFFER_COUNT(Job, &pending.jobs); ok && i-- > 0;) {
    Job *job = job_create(BUFFER_ITEMS(Job, &pending.jobs)[i], error);
    ok = job != NULL;
    if (job && catalog_claim(store_catalog(worker->store), job->id, importer, &(Error){0})) {
      enqueue(worker, job, "an earlier daemon");
    } else {
      job_destroy(job);
    }
  }
  buffer_free(&pending.jobs);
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
  set_size(worker, job, entry);
  if (!error_occurred(error) && entry->state == STATE_QUEUED &&
      queue_new(worker, job, submission, error)) {
    return true;
  }
  job_destroy(job);
  return !error_occurred(error) &&
         (!worker->settings.strict || import_check_strict(entry, error)) &&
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
  Job *job = job_create((Job){.fd = -1, .kind = JOB_MERGE, .plan = *plan}, error);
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

// Called with the lock held. The wait ends early if `progress` is cancelled.
static void await_answer(Worker *worker, Waiter *waiter, Progress *progress) {
  waiter->next = worker->waiters;
  worker->waiters = waiter;
  for (bool is_wanted = true; !waiter->is_done && is_wanted && !worker->stopping;) {
    wait_for_signal(&worker->changed, &worker->lock, POLL_SECONDS);
    pthread_mutex_unlock(&worker->lock);
    is_wanted = progress_update(progress, 0, &(Error){0});
    pthread_mutex_lock(&worker->lock);
  }
  Waiter **link = &worker->waiters;
  while (*link != waiter) link = &(*link)->next;
  *link = waiter->next;
}

bool worker_rebuild(Worker *worker, const Entry *entry, const char *submitter, Progress *progress,
                    Error *error) {
  Job *job = job_create((Job){entry->id, .kind = JOB_REBUILD, .fd = -1}, error);
  if (!job) return false;
  set_size(worker, job, entry);
  snprintf(job->submitter, sizeof job->submitter, "%s", submitter);
  Waiter waiter = {entry->id, .error = error};
  pthread_mutex_lock(&worker->lock);
  if (queue_has_rebuild(&worker->queue, entry->id)) {
    free(job);
  } else {
    queue_add(&worker->queue, job);
    pthread_cond_broadcast(&worker->changed);
  }
  await_answer(worker, &waiter, progress);
  pthread_mutex_unlock(&worker->lock);
  return waiter.is_done ? !error_occurred(error) : FAIL(error, ERROR_CANCELLED, "cancelled");
}

size_t worker_job_count(const Worker *worker) { return worker->settings.jobs; }

void worker_withdraw(Worker *worker, TraceId id) {
  pthread_mutex_lock(&worker->lock);
  Job *job = queue_withdraw(&worker->queue, id);
  if (job) {
    error_set(&job->failure, ERROR_NOT_FOUND, "the trace has been removed");
    answer_waiters(worker, job);
  }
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
  for (Job *job; (job = worker->queue.waiting); job_destroy(job)) worker->queue.waiting = job->next;
  // The next daemon retries these imports.
  for (Job *job; (job = worker->unrecorded); free(job)) worker->unrecorded = job->next;
  free(worker);
}
