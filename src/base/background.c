#include "base/background.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/signal_stack.h"

typedef struct {
  BackgroundTask task;
  void *argument;
  Budget *budget;
} Job;

struct Background {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  pthread_t thread;
  bool started;
  bool stopping;
  Error failure;  // of the first task that failed
  size_t submitted;
  size_t finished;
  size_t capacity;
  Job ring[];
};

Background *background_create(size_t capacity, Error *error) {
  Background *background = allocate(sizeof *background + capacity * sizeof(Job), error);
  if (!background) return NULL;
  pthread_mutex_init(&background->lock, NULL);
  pthread_cond_init(&background->changed, NULL);
  background->capacity = capacity;
  return background;
}

// Called with the lock held. Releases it while the task runs.
static void run_next(Background *background) {
  Job job = background->ring[background->finished % background->capacity];
  pthread_mutex_unlock(&background->lock);
  Error error = {0};
  Budget *before = budget_switch(job.budget);
  bool ok = job.task(job.argument, &error);
  budget_switch(before);
  pthread_mutex_lock(&background->lock);
  if (!ok) error_set(&background->failure, error.code, "%s", error.message);
  background->finished++;
  pthread_cond_signal(&background->changed);
}

static void *run_tasks(void *argument) {
  SignalStack signal_stack;
  signal_stack_use(&signal_stack);
  Background *background = argument;
  pthread_mutex_lock(&background->lock);
  while (background->finished < background->submitted || !background->stopping) {
    if (background->finished < background->submitted) {
      run_next(background);
    } else {
      pthread_cond_wait(&background->changed, &background->lock);
    }
  }
  pthread_mutex_unlock(&background->lock);
  return NULL;
}

static void lock_when_pending_at_most(Background *background, size_t pending) {
  pthread_mutex_lock(&background->lock);
  while (background->submitted - background->finished > pending) {
    pthread_cond_wait(&background->changed, &background->lock);
  }
}

static bool unlock_and_report(Background *background, Error *error) {
  const Error *failure = &background->failure;
  bool ok = !error_occurred(failure) || FAIL_WITH(error, failure);
  pthread_mutex_unlock(&background->lock);
  return ok;
}

bool background_start(Background *background, Error *error) {
  if (!background->started) {
    background->started = pthread_create(&background->thread, NULL, run_tasks, background) == 0;
  }
  return background->started || FAIL(error, ERROR_SYSTEM, "cannot start a thread");
}

bool background_submit(Background *background, BackgroundTask task, void *argument, Error *error) {
  lock_when_pending_at_most(background, background->capacity - 1);
  background->ring[background->submitted++ % background->capacity] =
      (Job){task, argument, budget_current()};
  // If no thread can be created, run the task inline: slower, but with the same result.
  if (!background->started && !background_start(background, &(Error){0})) run_next(background);
  pthread_cond_signal(&background->changed);
  return unlock_and_report(background, error);
}

bool background_is_full(Background *background) {
  pthread_mutex_lock(&background->lock);
  bool is_full = background->submitted - background->finished == background->capacity;
  pthread_mutex_unlock(&background->lock);
  return is_full;
}

bool background_wait(Background *background, Error *error) {
  lock_when_pending_at_most(background, 0);
  return unlock_and_report(background, error);
}

void background_destroy(Background *background) {
  if (!background) return;
  pthread_mutex_lock(&background->lock);
  background->stopping = true;
  pthread_cond_signal(&background->changed);
  pthread_mutex_unlock(&background->lock);
  if (background->started) pthread_join(background->thread, NULL);
  pthread_cond_destroy(&background->changed);
  pthread_mutex_destroy(&background->lock);
  free(background);
}
