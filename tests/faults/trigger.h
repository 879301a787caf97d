// Decides which libc call of the program fails. A test can change the plan at any time, through the
// shared file that $TRACED_FAULTS names; see tests/support/shim.js. Nothing here is freed.
#ifndef TRACED_TESTS_FAULTS_TRIGGER_H
#define TRACED_TESTS_FAULTS_TRIGGER_H

#include <stdbool.h>

// Stands for input that makes the program crash.
#define POISON "poison for the fault shim"

typedef enum {
  CALL_WRITE = 1 << 0,  // to a regular file
  CALL_CREATE = 1 << 1,
  CALL_SYNC = 1 << 2,
  CALL_RENAME = 1 << 3,
  CALL_LINK = 1 << 4,
  CALL_REMOVE = 1 << 5,
  CALL_READ = 1 << 6,  // from a regular file
  CALL_OPEN = 1 << 7,  // anything that allocates a descriptor, except sockets
  CALL_ALLOCATE = 1 << 8,
  CALL_THREAD = 1 << 9,
  CALL_POISON = 1 << 10,  // a read of a regular file that returns POISON
} CallKind;

// Whether calls of any of these kinds are being counted.
bool trigger_watches(unsigned kinds);

// Counts a call. If the plan says that it fails, kills the process or sets errno and returns true.
bool trigger_fails(unsigned kinds);

#endif
