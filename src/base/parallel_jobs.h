// Runs a series of jobs, a few at a time. Each begins and ends on the caller's thread, in order,
// and does its work on another, under the caller's budget. It keeps nothing once it returns.
#ifndef TRACED_BASE_PARALLEL_JOBS_H
#define TRACED_BASE_PARALLEL_JOBS_H

#include <stddef.h>

#include "base/error.h"

enum { MAX_JOBS = 64 };

// Each job gets `job_size` zeroed bytes. Every job that has begun works and ends.
typedef struct {
  size_t job_size;
  bool (*begin)(void *context, void *job);  // false if there is no further job
  void (*work)(void *job);
  void (*end)(void *context, void *job);
  void *context;
} ParallelJobs;

// `at_once` is from 1 to MAX_JOBS.
bool run_parallel_jobs(const ParallelJobs *jobs, size_t at_once, Error *error);

// For imports, each of which keeps about two cores busy.
size_t default_job_count(void);

#endif
