// Lets long-running work report its progress to its owner, and find out that it was cancelled. A
// Progress owns nothing. Any thread may update it, but a stage may begin only while no other thread
// is updating it.
#ifndef TRACED_BASE_PROGRESS_H
#define TRACED_BASE_PROGRESS_H

#include <stdatomic.h>

#include "base/error.h"

typedef struct {
  // Called about ten times a second with the fraction done, from 0 to 1. Returns false to cancel.
  // May be NULL. It runs under no budget, so that it can use shared state such as the catalog.
  bool (*report)(void *context, double done);
  void *context;
  double stage_start;
  double stage_end;
  double reported;     // never decreases
  double next_report;  // in monotonic_seconds()
  atomic_bool is_cancelled;
  atomic_bool busy;  // a thread is reporting, so the others skip their report
} Progress;

// Begins a stage, which will end when the fraction `end` of the whole work is done.
void progress_begin_stage(Progress *progress, double end);

// `done` is the fraction of the current stage. Fails with ERROR_CANCELLED once `report` has
// returned false.
bool progress_update(Progress *progress, double done, Error *error);

// Returns a Progress for nested work that has stages of its own, within the current stage of
// `whole`. It is cancelled when `whole` is, but does not advance `whole`.
Progress progress_within(Progress *whole);

double monotonic_seconds(void);

#endif
