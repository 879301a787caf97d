#include "base/priority.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

// It leaves a thread a third of the usual share of a busy core. With much less, heavy work would
// crawl whenever the machine has anything else to do.
enum { NICENESS = 5 };

static int main_niceness(void) { return getpriority(PRIO_PROCESS, (id_t)getpid()); }

void priority_lower(pid_t thread) {
  setpriority(PRIO_PROCESS, (id_t)thread, main_niceness() + NICENESS);
}

bool priority_is_lowered(void) { return getpriority(PRIO_PROCESS, 0) > main_niceness(); }

int usable_core_count(void) {
  cpu_set_t usable;
  return sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 1;
}
