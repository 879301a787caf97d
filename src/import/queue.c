#include "import/queue.h"

void queue_add(Queue *queue, Job *job) {
  job->turn = queue->turn + 1;
  for (const Job *other = queue->waiting; other; other = other->next) {
    if (other->turn >= job->turn && !strcmp(other->submitter, job->submitter)) {
      job->turn = other->turn + 1;
    }
  }
  Job **link = &queue->waiting;
  while (*link && (*link)->turn <= job->turn) link = &(*link)->next;
  job->next = *link;
  *link = job;
}

static bool must_wait(const Queue *queue, const Job *job) {
  for (const Job *other = queue->running; other; other = other->next) {
    if (digests_equal(&other->sha256, &job->sha256)) return true;
    if (other->is_crash_suspect && job->is_crash_suspect) return true;
  }
  return false;
}

Job *queue_start(Queue *queue) {
  Job **link = &queue->waiting;
  while (*link && must_wait(queue, *link)) link = &(*link)->next;
  Job *job = *link;
  if (!job) return NULL;
  *link = job->next;
  job->next = queue->running;
  queue->running = job;
  if (job->turn > queue->turn) queue->turn = job->turn;
  return job;
}

void queue_finish(Queue *queue, const Job *job) {
  Job **link = &queue->running;
  while (*link != job) link = &(*link)->next;
  *link = job->next;
}

Job *queue_withdraw(Queue *queue, TraceId id) {
  Job **link = &queue->waiting;
  while (*link && strcmp((*link)->id.text, id.text) != 0) link = &(*link)->next;
  Job *job = *link;
  if (job) *link = job->next;
  return job;
}

size_t queue_count(const Job *list, const char *submitter) {
  size_t count = 0;
  for (; list; list = list->next) count += !submitter || !strcmp(list->submitter, submitter);
  return count;
}
