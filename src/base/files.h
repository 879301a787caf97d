// File system helpers that retry short reads and writes, and fill an Error on failure. The caller
// closes every descriptor that is returned.
#ifndef TRACED_BASE_FILES_H
#define TRACED_BASE_FILES_H

#include <limits.h>

#include "base/buffer.h"

typedef struct {
  char text[PATH_MAX];
} Path;

// A path that is too long becomes empty, so that using it fails instead of naming another file.
Path path_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

const char *path_base_name(const char *path);

bool file_write(int fd, Text bytes, Error *error);
bool file_read_at(int fd, void *bytes, size_t size, int64_t offset, Error *error);
// Appends everything up to the end of the file. Fails if a signal interrupts it, since input from a
// terminal may never end.
bool file_read_all(int fd, Buffer *out, Error *error);

// Reads a whole file and pads the buffer, which makes its data a C string.
bool file_load(const char *path, Buffer *out, Error *error);

// Opens a file for reading; "-" is standard input. Returns -1 on failure.
int file_open_input(const char *path, Error *error);

// Also returns true if the check itself fails, because callers clean up after missing files.
bool file_exists(const char *path);

bool is_directory(const char *path);

// Creates or truncates a file for writing. Returns -1 on failure.
int file_create(const char *path, Error *error);

// Creates an unlinked file in `directory`, which disappears when closed. Returns -1 on failure.
int file_create_scratch(const char *directory, Error *error);

// Calls fsync on a file or a directory.
bool file_sync(const char *path, Error *error);

// Syncs `from`, renames it to `to`, and syncs the new directory. After that, `to` is complete and
// survives a crash.
bool file_publish(const char *from, const char *to, Error *error);

// Like `mkdir -p`.
bool directory_create(const char *path, Error *error);

// Calls `visit` for each entry that is not hidden, and stops at the first failure.
bool directory_visit(const char *path, bool (*visit)(void *context, const char *name, Error *error),
                     void *context, Error *error);

// Locks a directory with flock, until the returned descriptor is closed. Returns -1 on failure,
// with errno set.
int directory_lock(const char *path, int operation);

// Removes a directory that holds only plain files, and ignores failures.
void directory_remove(const char *path);

#endif
