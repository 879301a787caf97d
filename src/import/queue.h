// The queue of imports. Submitters take turns, so one who sends a thousand files delays another's
// file by only one import. A zeroed Queue is empty. It has no lock, and does not own its jobs.
#ifndef TRACED_IMPORT_QUEUE_H
#define TRACED_IMPORT_QUEUE_H

#include "import/merge_plan.h"

enum { SUBMITTER_CAPACITY = 128 };

typedef struct Job {
  TraceId id;
  Digest sha256;  // of an upload
  int fd;         // -1 for a merge, and for a file that is opened when the job starts
  bool is_merge;
  bool is_crash_suspect;  // it was running when a daemon died
  MergePlan plan;
  char submitter[SUBMITTER_CAPACITY];
  uint64_t turn;  // the round in which it runs; a submitter gets one job in each
  Error failure;
  struct Job *next;
} Job;

typedef struct {
  Job *waiting;
  Job *running;
  uint64_t turn;  // the latest round that has begun
} Queue;

void queue_add(Queue *queue, Job *job);

// Moves the next job to the running list and returns it, or returns NULL. An upload waits while an
// identical one is running, so that it can share the result. Crash suspects run one at a time, so
// that the next crash counts against only one of them.
Job *queue_start(Queue *queue);

void queue_finish(Queue *queue, const Job *job);

// Removes a waiting job and returns it, or returns NULL if there is none with this id.
Job *queue_withdraw(Queue *queue, TraceId id);

// Counts a submitter's jobs in `waiting` or `running`. A NULL submitter counts all jobs.
size_t queue_count(const Job *list, const char *submitter);

#endif
