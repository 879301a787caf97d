// Runs a series of jobs, a few at a time. A job's `begin` and `end` callbacks run on the caller's
// thread, in the order of the jobs. Its `work` runs on another thread, under the caller's budget.
// No memory or thread outlives the call.
#ifndef TRACED_BASE_PARALLEL_JOBS_H
#define TRACED_BASE_PARALLEL_JOBS_H

#include <stddef.h>

#include "base/error.h"

enum { MAX_JOBS = 64 };

// Each job gets `job_size` zeroed bytes. Once `begin` returns true, `work` and `end` always follow.
typedef struct {
  size_t job_size;
  bool (*begin)(void *context, void *job);  // returns false if there are no more jobs
  void (*work)(void *job);
  void (*end)(void *context, void *job);
  void *context;
} ParallelJobs;

// Runs up to `at_once` jobs concurrently, which must be from 1 to MAX_JOBS.
bool run_parallel_jobs(const ParallelJobs *jobs, size_t at_once, Error *error);

// How many imports to run at once by default. Each keeps about two cores busy.
size_t default_job_count(void);

#endif
