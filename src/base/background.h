// One helper thread that runs tasks in order, behind a bounded queue. The thread starts with the
// first task. One owner submits, waits and finally calls background_destroy.
#ifndef TRACED_BASE_BACKGROUND_H
#define TRACED_BASE_BACKGROUND_H

#include <stddef.h>

#include "base/error.h"

typedef struct Background Background;

// Runs exactly once, also after an earlier task failed, so a task may free its argument. It
// runs under the budget that it was submitted under.
typedef bool (*BackgroundTask)(void *argument, Error *error);

// `capacity` counts the running task too.
Background *background_create(size_t capacity, Error *error);

// Starts the thread at once. Without this, tasks run in their submitter's thread if there is no
// other to be had, which will not do for a task that waits for its submitter.
bool background_start(Background *background, Error *error);

// Blocks while the queue is full. False once any task has failed; this one still runs.
bool background_submit(Background *background, BackgroundTask task, void *argument, Error *error);

// Whether a task that is submitted now would have to wait.
bool background_is_full(Background *background);

// Blocks until every task has run. False if any failed.
bool background_wait(Background *background, Error *error);

// Runs what is still queued first. Accepts NULL.
void background_destroy(Background *background);

#endif
