// Interposes on libc functions. Each call is forwarded unless trigger_fails says that it fails.

// With either macro set, the headers would rename or inline the functions that this file defines.
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trigger.h"

// The real function that `name` overrides.
#define NEXT(name)                             \
  __extension__({                              \
    static void *_Atomic next;                 \
    if (!next) next = dlsym(RTLD_NEXT, #name); \
    (__typeof__(&(name)))next;                 \
  })

#define INTERPOSE(type, name, parameters, arguments, fails, failure) \
  type name parameters { return (fails) ? (failure) : NEXT(name) arguments; }

// For calls that return -1 on failure.
#define SYSTEM_CALL(name, parameters, arguments, kinds) \
  INTERPOSE(int, name, parameters, arguments, trigger_fails(kinds), -1)

// Calls on pipes and sockets never fail, because they carry the output that the test checks.
static bool fails_on_file(int fd, CallKind kind) {
  struct stat status;
  return trigger_watches(kind) && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
         trigger_fails(kind);
}

#define TRANSFER(name, parameters, arguments, kind) \
  INTERPOSE(ssize_t, name, parameters, arguments, fails_on_file(fd, kind), -1)

#define OPEN(name)                                                              \
  int name(const char *path, int flags, ...) {                                  \
    bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;       \
    va_list rest;                                                               \
    va_start(rest, flags);                                                      \
    mode_t mode = creates ? va_arg(rest, mode_t) : 0;                           \
    va_end(rest);                                                               \
    bool is_new = creates && access(path, F_OK) != 0;                           \
    if (trigger_fails(is_new ? CALL_OPEN | CALL_CREATE : CALL_OPEN)) return -1; \
    return NEXT(name)(path, flags, mode);                                       \
  }

// A sanitizer calls pthread_getattr_np in every new thread, and aborts if that fails.
static _Thread_local __attribute__((tls_model("initial-exec"))) bool is_exempt;

static bool allocation_fails(void) { return !is_exempt && trigger_fails(CALL_ALLOCATE); }

// libc's headers use reserved names for the parameters.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// clang-format off
TRANSFER(write, (int fd, const void *data, size_t size), (fd, data, size), CALL_WRITE)
TRANSFER(pwrite, (int fd, const void *data, size_t size, off_t at), (fd, data, size, at),
         CALL_WRITE)
TRANSFER(pwrite64, (int fd, const void *data, size_t size, off64_t at), (fd, data, size, at),
         CALL_WRITE)
TRANSFER(pread, (int fd, void *data, size_t size, off_t at), (fd, data, size, at), CALL_READ)
TRANSFER(pread64, (int fd, void *data, size_t size, off64_t at), (fd, data, size, at), CALL_READ)

OPEN(open)
OPEN(open64)
SYSTEM_CALL(mkostemp, (char *pattern, int flags), (pattern, flags), CALL_OPEN | CALL_CREATE)
SYSTEM_CALL(mkostemp64, (char *pattern, int flags), (pattern, flags), CALL_OPEN | CALL_CREATE)
SYSTEM_CALL(pipe2, (int ends[2], int flags), (ends, flags), CALL_OPEN)
INTERPOSE(DIR *, opendir, (const char *path), (path), trigger_fails(CALL_OPEN), NULL)
INTERPOSE(FILE *, fopen, (const char *path, const char *mode), (path, mode),
         trigger_fails(CALL_OPEN), NULL)
INTERPOSE(FILE *, fopen64, (const char *path, const char *mode), (path, mode),
         trigger_fails(CALL_OPEN), NULL)

INTERPOSE(int, mkdir, (const char *path, mode_t mode), (path, mode),
         access(path, F_OK) != 0 && trigger_fails(CALL_CREATE), -1)
SYSTEM_CALL(fsync, (int fd), (fd), CALL_SYNC)
SYSTEM_CALL(fdatasync, (int fd), (fd), CALL_SYNC)
SYSTEM_CALL(rename, (const char *from, const char *to), (from, to), CALL_RENAME)
SYSTEM_CALL(link, (const char *from, const char *to), (from, to), CALL_LINK)
SYSTEM_CALL(unlink, (const char *path), (path), CALL_REMOVE)
SYSTEM_CALL(rmdir, (const char *path), (path), CALL_REMOVE)

INTERPOSE(void *, malloc, (size_t size), (size), allocation_fails(), NULL)
INTERPOSE(void *, calloc, (size_t count, size_t size), (count, size), allocation_fails(), NULL)
INTERPOSE(void *, realloc, (void *old, size_t size), (old, size), size && allocation_fails(), NULL)

INTERPOSE(int, pthread_create,
         (pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *argument),
         (thread, how, run, argument), trigger_fails(CALL_THREAD), errno)
// clang-format on

ssize_t read(int fd, void *data, size_t size) {
  if (fails_on_file(fd, CALL_READ)) return -1;
  ssize_t got = NEXT(read)(fd, data, size);
  bool is_poison =
      got > 0 && trigger_watches(CALL_POISON) && memmem(data, (size_t)got, POISON, strlen(POISON));
  return is_poison && fails_on_file(fd, CALL_POISON) ? -1 : got;
}

int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes) {
  is_exempt = true;
  int result = NEXT(pthread_getattr_np)(thread, attributes);
  is_exempt = false;
  return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
