#include "import/queue.h"

void queue_add(Queue *queue, Job *job) {
  job->turn = queue->turn + 1;
  for (const Job *other = queue->waiting; other; other = other->next) {
    if (other->turn >= job->turn && !strcmp(other->submitter, job->submitter)) {
      job->turn = other->turn + 1;
    }
  }
  Job **place = &queue->waiting;
  while (*place && (*place)->turn <= job->turn) place = &(*place)->next;
  job->next = *place;
  *place = job;
}

static bool has_running_twin(const Queue *queue, const Job *job) {
  const Job *other = queue->running;
  while (other && !digests_equal(&other->sha256, &job->sha256)) other = other->next;
  return other != NULL;
}

Job *queue_start(Queue *queue) {
  Job **place = &queue->waiting;
  while (*place && has_running_twin(queue, *place)) place = &(*place)->next;
  Job *job = *place;
  if (!job) return NULL;
  *place = job->next;
  job->next = queue->running;
  queue->running = job;
  if (job->turn > queue->turn) queue->turn = job->turn;
  return job;
}

void queue_finish(Queue *queue, const Job *job) {
  Job **place = &queue->running;
  while (*place != job) place = &(*place)->next;
  *place = job->next;
}

Job *queue_withdraw(Queue *queue, TraceId id) {
  Job **place = &queue->waiting;
  while (*place && strcmp((*place)->id.text, id.text) != 0) place = &(*place)->next;
  Job *job = *place;
  if (job) *place = job->next;
  return job;
}

size_t queue_count(const Job *list, const char *submitter) {
  size_t count = 0;
  for (; list; list = list->next) count += !submitter || !strcmp(list->submitter, submitter);
  return count;
}
