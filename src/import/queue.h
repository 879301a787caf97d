// The imports that wait, in a fair order: submitters take turns, so that one who sends a thousand
// files holds up another's by one. A zeroed Queue is empty. It has no lock, and owns no job.
#ifndef TRACED_IMPORT_QUEUE_H
#define TRACED_IMPORT_QUEUE_H

#include "import/merge_plan.h"

enum { SUBMITTER_CAPACITY = 128 };

typedef struct Job {
  TraceId id;
  Digest sha256;  // of an upload
  int fd;         // -1 for a merge, and for what is opened when its turn comes
  bool is_merge;
  MergePlan plan;
  char submitter[SUBMITTER_CAPACITY];
  uint64_t turn;
  Error failure;
  struct Job *next;
} Job;

typedef struct {
  Job *waiting;
  Job *running;
  uint64_t turn;  // the latest that has begun
} Queue;

void queue_add(Queue *queue, Job *job);

// Moves the next job to the running ones, or gives NULL. An upload waits while an identical one
// runs, whose result it can then share.
Job *queue_start(Queue *queue);

void queue_finish(Queue *queue, const Job *job);

// Takes a job out of the waiting ones, or gives NULL.
Job *queue_withdraw(Queue *queue, TraceId id);

// Of one of the two lists. A NULL submitter counts everybody's.
size_t queue_count(const Job *list, const char *submitter);

#endif
