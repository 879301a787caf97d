#include "base/process_memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/numbers.h"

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

// The file says "max" if there is no limit.
static int64_t limit_of_group(Text group) {
  Buffer text = {0};
  Path path = path_format("/sys/fs/cgroup%.*s/memory.max", (int)group.size, group.data);
  int64_t limit = file_load(path.text, &text, &(Error){0}) ? strtoll(text.data, NULL, 10) : 0;
  buffer_free(&text);
  return limit > 0 ? limit : INT64_MAX;
}

int64_t usable_memory(void) {
  int64_t usable = (int64_t)sysconf(_SC_PHYS_PAGES) * getpagesize();
  Buffer groups = {0};
  const char *line =
      file_load("/proc/self/cgroup", &groups, &(Error){0}) ? strstr(groups.data, "0::/") : NULL;
  const char *path = line ? line + strlen("0::") : "";
  // The limits of the groups above apply too.
  size_t length = strcspn(path, "\n");
  for (size_t size = 0; size <= length; size++) {
    if (size == length || path[size] == '/')
      usable = min_int64(usable, limit_of_group((Text){path, size}));
  }
  buffer_free(&groups);
  return usable;
}
