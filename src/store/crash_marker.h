// Lets recovery tell a crash from `kill -9`: a process that crashes leaves a marker file in its
// work directory. Nothing here owns memory.
#ifndef TRACED_STORE_CRASH_MARKER_H
#define TRACED_STORE_CRASH_MARKER_H

#include <stdbool.h>

// From now on, SIGSEGV, SIGABRT and their like create the marker before they end the process. Call
// it once, before any thread starts. A stack overflow leaves a marker only on a thread that
// uses base/signal_stack.h.
void crash_marker_arm(const char *work_directory);

bool crash_marker_exists(const char *work_directory);

#endif
