#include "import/queue.h"

static bool has_same_submitter(const Job *a, const Job *b) {
  return !strcmp(a->submitter, b->submitter);
}

static void insert(Queue *queue, Job *job) {
  Job **link = &queue->waiting;
  while (*link && (*link)->turn <= job->turn) link = &(*link)->next;
  job->next = *link;
  *link = job;
}

void queue_add(Queue *queue, Job *job) {
  job->turn = queue->turn + 1;
  for (const Job *other = queue->running; other; other = other->next) {
    if (has_same_submitter(other, job)) job->express_turn = other->express_turn;
  }
  for (const Job *other = queue->waiting; other; other = other->next) {
    if (!has_same_submitter(other, job)) continue;
    job->express_turn = other->express_turn;
    if (other->turn >= job->turn) job->turn = other->turn + 1;
  }
  insert(queue, job);
}

static bool must_wait(const Queue *queue, const Job *job) {
  for (const Job *other = queue->running; other; other = other->next) {
    if (digests_equal(&other->sha256, &job->sha256)) return true;
    if (other->is_crash_suspect && job->is_crash_suspect) return true;
  }
  return false;
}

static Job *begin(Queue *queue, Job **link, JobSlot slot, double now) {
  Job *job = *link;
  *link = job->next;
  job->next = queue->running;
  job->slot = slot;
  job->started = now;
  queue->running = job;
  return job;
}

static bool goes_express_before(const Job *a, const Job *b) {
  if (a->trials != b->trials) return a->trials < b->trials;
  return a->express_turn != b->express_turn ? a->express_turn < b->express_turn : a->size < b->size;
}

static void note_express_turn(Job *list, const Job *job, uint64_t turn) {
  for (; list; list = list->next) {
    if (has_same_submitter(list, job)) list->express_turn = turn;
  }
}

// `holder` has the slot now, or is NULL.
static Job *start_express(Queue *queue, Job *holder, double now) {
  Job **best = NULL;
  for (Job **link = &queue->waiting; *link; link = &(*link)->next) {
    const Job *job = *link;
    if (job->is_small && job->trials < MAX_TRIALS && (!best || goes_express_before(job, *best)) &&
        !must_wait(queue, job)) {
      best = link;
    }
  }
  if (!best || (holder && now < holder->started + TRIAL_SECONDS * (1 << (*best)->trials)))
    return NULL;
  if (holder) holder->slot = SLOT_LOST;
  Job *job = begin(queue, best, SLOT_EXPRESS, now);
  note_express_turn(queue->waiting, job, ++queue->express_turn);
  note_express_turn(queue->running, job, queue->express_turn);
  return job;
}

Job *queue_start(Queue *queue, double now) {
  size_t taken = 0;
  Job *express = NULL;
  for (Job *job = queue->running; job; job = job->next) {
    taken += job->slot == SLOT_MAIN;
    if (job->slot == SLOT_EXPRESS) express = job;
  }
  Job **link = &queue->waiting;
  while (*link && must_wait(queue, *link)) link = &(*link)->next;
  if (taken < queue->slots && express && (!*link || express->turn <= (*link)->turn)) {
    express->slot = SLOT_MAIN;
    express = NULL;
    taken++;
  }
  if (!*link) return NULL;
  if (taken >= queue->slots) return start_express(queue, express, now);
  if ((*link)->turn > queue->turn) queue->turn = (*link)->turn;
  return begin(queue, link, SLOT_MAIN, now);
}

void queue_finish(Queue *queue, const Job *job) {
  Job **link = &queue->running;
  while (*link != job) link = &(*link)->next;
  *link = job->next;
}

void queue_put_back(Queue *queue, Job *job) {
  queue_finish(queue, job);
  job->trials++;
  insert(queue, job);
}

Job *queue_withdraw(Queue *queue, TraceId id) {
  Job **link = &queue->waiting;
  while (*link && strcmp((*link)->id.text, id.text) != 0) link = &(*link)->next;
  Job *job = *link;
  if (job) *link = job->next;
  return job;
}

static bool has_rebuild(const Job *list, TraceId id) {
  while (list && (list->kind != JOB_REBUILD || strcmp(list->id.text, id.text) != 0))
    list = list->next;
  return list != NULL;
}

bool queue_has_rebuild(const Queue *queue, TraceId id) {
  return has_rebuild(queue->running, id) || has_rebuild(queue->waiting, id);
}

size_t queue_count(const Job *list, const char *submitter) {
  size_t count = 0;
  for (; list; list = list->next) count += !submitter || !strcmp(list->submitter, submitter);
  return count;
}
