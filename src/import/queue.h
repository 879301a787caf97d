// The queue of imports. Submitters take turns for the main slots, so one who sends a thousand files
// delays another's file by only one import.
//
// Small jobs also have an express slot, so that they need not wait for that import. A file's size
// does not tell how long it will take. So a job that outlasts its trial there gives way to the next
// small one, and later starts again from the beginning: paused, it would hold on to its memory.
//
// A Queue is zeroed but for `slots`. It has no lock, and does not own its jobs.
#ifndef TRACED_IMPORT_QUEUE_H
#define TRACED_IMPORT_QUEUE_H

#include <stdatomic.h>

#include "import/merge_plan.h"

enum { SUBMITTER_CAPACITY = 128, MAX_TRIALS = 3 };

// The first trial. Each further one is twice as long.
static const double TRIAL_SECONDS = 0.4;

typedef enum { JOB_FILE, JOB_MERGE, JOB_REBUILD } JobKind;

typedef enum { SLOT_MAIN, SLOT_EXPRESS, SLOT_LOST } JobSlot;

typedef struct Job {
  TraceId id;
  Digest sha256;  // of an upload
  char submitter[SUBMITTER_CAPACITY];
  bool is_crash_suspect;  // it was running when a daemon died
  bool is_small;          // and can be started again
  JobKind kind;
  int fd;        // -1 unless it is a file that is open already
  int64_t size;  // of its input, if it is small
  MergePlan plan;
  Error failure;

  uint64_t turn;          // the round in which it runs; a submitter gets one job in each
  uint64_t express_turn;  // when its submitter last got the express slot
  double started;
  int trials;            // how often it has lost the express slot
  _Atomic JobSlot slot;  // SLOT_LOST tells a running job to stop
  struct Job *next;
} Job;

typedef struct {
  size_t slots;  // the main ones
  Job *waiting;
  Job *running;
  uint64_t turn;  // the latest round that has begun
  uint64_t express_turn;
} Queue;

void queue_add(Queue *queue, Job *job);

// Moves the next job to the running list and returns it, or returns NULL. `now` is in seconds. An
// upload waits while an identical one is running, so that it can share the result. Crash suspects
// run one at a time, so that the next crash counts against only one of them.
Job *queue_start(Queue *queue, double now);

void queue_finish(Queue *queue, const Job *job);

// Instead of queue_finish, for a job that has stopped for SLOT_LOST. It keeps its turn.
void queue_put_back(Queue *queue, Job *job);

// Removes a waiting job and returns it, or returns NULL if there is none with this id.
Job *queue_withdraw(Queue *queue, TraceId id);

bool queue_has_rebuild(const Queue *queue, TraceId id);

// Counts a submitter's jobs in `waiting` or `running`. A NULL submitter counts all jobs.
size_t queue_count(const Job *list, const char *submitter);

#endif
