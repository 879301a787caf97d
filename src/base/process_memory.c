#include "base/process_memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

ProcessMemory process_memory(void) {
  enum { RESIDENT = 1, SHARED = 2, DATA = 5, FIELD_COUNT };
  char line[160] = "";
  int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  if (fd < 0) return (ProcessMemory){0};
  if (read(fd, line, sizeof line - 1) < 0) *line = '\0';
  close(fd);
  int64_t bytes[FIELD_COUNT];
  char *at = line;
  for (int i = 0; i < FIELD_COUNT; i++) bytes[i] = strtoll(at, &at, 10) * getpagesize();
  return (ProcessMemory){bytes[RESIDENT], bytes[RESIDENT] - bytes[SHARED], bytes[DATA]};
}
