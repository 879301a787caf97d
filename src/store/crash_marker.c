#include "store/crash_marker.h"

#include <signal.h>
#include <sys/stat.h>

#include "base/files.h"

static const int CRASH_SIGNALS[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};

static Path marker;
static struct sigaction previous_actions[NSIG];

static Path marker_in(const char *work_directory) {
  return path_format("%s/crashed", work_directory);
}

// mknod needs no free descriptor. The signal then takes its usual course, such as a core dump.
static void on_crash(int number) {
  mknod(marker.text, S_IFREG | S_IRUSR, 0);
  sigaction(number, &previous_actions[number], NULL);
  raise(number);
}

void crash_marker_arm(const char *work_directory) {
  marker = marker_in(work_directory);
  const struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
  for (size_t i = 0; i < COUNT_OF(CRASH_SIGNALS); i++) {
    sigaction(CRASH_SIGNALS[i], &action, &previous_actions[CRASH_SIGNALS[i]]);
  }
}

bool crash_marker_exists(const char *work_directory) {
  return file_exists(marker_in(work_directory).text);
}
