// The daemon's import threads and their queue. Any thread may submit. The owner calls
// worker_destroy.
#ifndef TRACED_IMPORT_WORKER_H
#define TRACED_IMPORT_WORKER_H

#include "import/merge_plan.h"

typedef struct Worker Worker;

typedef struct {
  bool strict;
  size_t jobs;           // the main slots; see import/queue.h
  int64_t express_size;  // the largest input that may use the express slot; 0 for none
} WorkerSettings;

// Borrows the store.
Worker *worker_create(Store *store, WorkerSettings settings, Error *error);

// Queues the imports that resume_visit_pending finds.
bool worker_resume(Worker *worker, bool at_start, Error *error);

typedef struct {
  const char *submitter;  // submitters take turns in the queue
  Naming naming;
  bool is_durable;  // resumed after a restart, as uploads always are
  // For a file that --watch found: the arguments of catalog_add_watched. Otherwise NULL.
  const char *watched_path;
  const char *watched_version;
  // For a plan that symbolizes: an upload of binaries as for import_submit_merge, and its name.
  const char *binaries;
  const char *binaries_name;
} Submission;

// Fills `entry` as import_submit_file does, lists it, and queues it unless it is already ready.
// Takes ownership of `fd`.
bool worker_submit_file(Worker *worker, int fd, const char *path, Submission submission,
                        Entry *entry, Error *error);

// Like worker_submit_file, for a merge. A durable merge may have only stored traces as inputs.
// Takes ownership of the plan's contents, and leaves it empty.
bool worker_submit_merge(Worker *worker, MergePlan *plan, Submission submission, Entry *entry,
                         Error *error);

// Calls import_submit_upload, and queues the import.
bool worker_submit_upload(Worker *worker, const char *file, const Digest *sha256,
                          Submission submission, Entry *entry, Error *error);

// Removes a deleted trace from the queue, if it is waiting there.
void worker_withdraw(Worker *worker, TraceId id);

// The cause of a failed import, such as a full disk, may also prevent the failure from being
// recorded in the catalog. The worker then keeps it in memory. worker_find_unrecorded looks up such
// a failure, and worker_record_failures tries again to record them all.
bool worker_find_unrecorded(Worker *worker, TraceId id, Error *failure);
void worker_record_failures(Worker *worker);

// Queues import_rebuild for the entry, unless that is queued or running already, and waits for it.
// `progress` cancels only the wait.
bool worker_rebuild(Worker *worker, const Entry *entry, const char *submitter, Progress *progress,
                    Error *error);

// The `jobs` of worker_create.
size_t worker_job_count(const Worker *worker);

typedef struct {
  size_t waiting;
  size_t running;
  uint64_t imported;  // since the start, over all submitters
  uint64_t failed;    // likewise
} WorkerCounts;

// A NULL submitter counts the jobs of all submitters.
WorkerCounts worker_counts(Worker *worker, const char *submitter);

// Waits until the worker finishes an import, but for at most a tenth of a second.
void worker_wait_for_import(Worker *worker);

// worker_stop cancels the running imports and starts no more. Durable imports stay queued in the
// store for the next daemon. Both functions accept NULL.
void worker_stop(Worker *worker);
void worker_destroy(Worker *worker);

#endif
