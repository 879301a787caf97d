// Lets heavy work yield the processor to light work. On Linux each thread has a priority of its
// own, which the threads that it starts inherit. Without privileges it cannot be raised again.
#ifndef TRACED_BASE_PRIORITY_H
#define TRACED_BASE_PRIORITY_H

#include <stdbool.h>
#include <sys/types.h>

// Work counts as light for this long.
static const double LIGHT_SECONDS = 0.1;

// Puts a thread below the process's main thread. 0 is the caller. A failure is ignored.
void priority_lower(pid_t thread);

bool priority_is_lowered(void);

// How many cores the process may use.
int usable_core_count(void);

#endif
