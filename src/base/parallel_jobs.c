#include "base/parallel_jobs.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/numbers.h"
#include "base/priority.h"
#include "base/signal_stack.h"

typedef struct {
  const ParallelJobs *jobs;
  void *job;
  Budget *budget;
  pthread_t thread;
  bool has_thread;
} Slot;

static void *work(void *argument) {
  SignalStack signal_stack;
  signal_stack_use(&signal_stack);
  Slot *slot = argument;
  budget_switch(slot->budget);
  slot->jobs->work(slot->job);
  return NULL;
}

bool run_parallel_jobs(const ParallelJobs *jobs, size_t at_once, Error *error) {
  assert(at_once >= 1 && at_once <= MAX_JOBS);
  char *memory = allocate(at_once * jobs->job_size, error);
  if (!memory) return false;
  Slot slots[MAX_JOBS];
  size_t begun = 0;
  size_t ended = 0;
  for (bool has_more = true; has_more || ended < begun;) {
    if (has_more && begun - ended < at_once) {
      Slot *slot = &slots[begun % at_once];
      void *job = memset(memory + begun % at_once * jobs->job_size, 0, jobs->job_size);
      *slot = (Slot){jobs, job, .budget = budget_current()};
      if (!(has_more = jobs->begin(jobs->context, slot->job))) continue;
      slot->has_thread = pthread_create(&slot->thread, NULL, work, slot) == 0;
      if (!slot->has_thread) jobs->work(slot->job);
      begun++;
    } else {
      Slot *slot = &slots[ended++ % at_once];
      if (slot->has_thread) pthread_join(slot->thread, NULL);
      jobs->end(jobs->context, slot->job);
    }
  }
  free(memory);
  return true;
}

size_t default_job_count(void) {
  // More jobs would not fit into the 256 MiB that an import may use.
  enum { MIN_DEFAULT_JOBS = 2, MAX_DEFAULT_JOBS = 4 };
  size_t cores = (size_t)usable_core_count();
  return min_size(max_size(cores / 2, MIN_DEFAULT_JOBS), MAX_DEFAULT_JOBS);
}
