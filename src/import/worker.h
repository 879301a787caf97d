// The daemon's import threads and their queue. Any thread may submit. The owner calls
// worker_destroy.
#ifndef TRACED_IMPORT_WORKER_H
#define TRACED_IMPORT_WORKER_H

#include "import/merge_plan.h"

typedef struct Worker Worker;

// Borrows the store.
Worker *worker_create(Store *store, bool strict, size_t jobs, Error *error);

// Queues what resume_visit_pending finds.
bool worker_resume(Worker *worker, bool at_start, Error *error);

typedef struct {
  const char *submitter;  // whose turn it takes
  Naming naming;
  bool is_durable;  // a later daemon finishes it if this one does not, as it does any upload
} Submission;

// Fills `entry` as import_submit_file does, lists it, and queues it unless it is ready.
// Takes over `fd`.
bool worker_submit_file(Worker *worker, int fd, const char *path, Submission submission,
                        Entry *entry, Error *error);

// The same for a merge; one that is owed has only stored traces. Takes over what the plan holds,
// and leaves it empty.
bool worker_submit_merge(Worker *worker, MergePlan *plan, Submission submission, Entry *entry,
                         Error *error);

// The same as import_submit_upload, and queues it.
bool worker_submit_upload(Worker *worker, const char *file, const Digest *sha256,
                          Submission submission, Entry *entry, Error *error);

// Frees the place in the queue of a trace that was deleted, if it has one.
void worker_withdraw(Worker *worker, TraceId id);

// What fails an import, such as a full disk, may also keep that from being recorded. The worker
// then remembers it. The first gives such a failure, and the second tries to record them all again.
bool worker_find_unrecorded(Worker *worker, TraceId id, Error *failure);
void worker_record_failures(Worker *worker);

// Like import_open_trace and import_add_to_plan.
Trace *worker_open_trace(Worker *worker, Entry *entry, Error *error);
bool worker_add_to_plan(Worker *worker, const char *id, MergePlan *plan, Error *error);

typedef struct {
  size_t waiting;
  size_t running;
  uint64_t imported;  // since the start, and by everybody, as is the next
  uint64_t failed;
} WorkerCounts;

// A NULL submitter counts everybody's.
WorkerCounts worker_counts(Worker *worker, const char *submitter);

// Waits until the worker finishes an import, but for no more than a tenth of a second.
void worker_pause(Worker *worker);

// Cancels the running imports and starts no more. What is owed stays queued in the store for the
// next daemon. Both accept NULL.
void worker_stop(Worker *worker);
void worker_destroy(Worker *worker);

#endif
