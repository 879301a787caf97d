// A helper thread that runs tasks in order from a bounded queue. The thread starts with the first
// task. A single owner submits tasks, waits for them, and finally calls background_destroy.
#ifndef TRACED_BASE_BACKGROUND_H
#define TRACED_BASE_BACKGROUND_H

#include <stddef.h>

#include "base/error.h"

typedef struct Background Background;

// A task runs exactly once, even after an earlier task has failed, so it may free its argument. It
// runs under the budget that was current when it was submitted.
typedef bool (*BackgroundTask)(void *argument, Error *error);

// `capacity` is the length of the queue, including the running task.
Background *background_create(size_t capacity, Error *error);

// Starts the thread now, or fails. Call this if a task waits for its submitter: when no thread can
// be created, background_submit runs the task inline, and such a task would deadlock.
bool background_start(Background *background, Error *error);

// Queues a task, blocking while the queue is full. Returns false once any task has failed, but the
// new task still runs.
bool background_submit(Background *background, BackgroundTask task, void *argument, Error *error);

// Whether background_submit would block now.
bool background_is_full(Background *background);

// Blocks until every task has run. Returns false if any failed.
bool background_wait(Background *background, Error *error);

// Runs the tasks that are still queued, then stops the thread. Accepts NULL.
void background_destroy(Background *background);

#endif
