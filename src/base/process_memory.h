// How much memory this process has and may have, as the kernel sees it.
#ifndef TRACED_BASE_PROCESS_MEMORY_H
#define TRACED_BASE_PROCESS_MEMORY_H

#include <stdint.h>

// In bytes.
typedef struct {
  int64_t resident;
  int64_t anonymous;  // resident, but not in a file, and so not for the kernel to take back
  int64_t data;       // what RLIMIT_DATA counts, whether it is resident or not
} ProcessMemory;

// It allocates nothing. Gives zeros if /proc cannot be read.
ProcessMemory process_memory(void);

// The machine's memory, or the limit of the process's control group if that is lower.
int64_t usable_memory(void);

#endif
