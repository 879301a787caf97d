// Memory that is backed by an unlinked scratch file, so that the system can write it out and drop
// it. This is where large Buffers spill. Each mapping holds one descriptor, until its owner calls
// mapped_file_free.
#ifndef TRACED_BASE_MAPPED_FILE_H
#define TRACED_BASE_MAPPED_FILE_H

#include <stddef.h>

// Both return the memory, or NULL with errno set. Its disk space is reserved, so a full disk fails
// here, and not with SIGBUS at a later write. Growing may move the memory; if it fails, the memory
// stays as it was.
char *mapped_file_create(const char *directory, size_t size);
char *mapped_file_grow(char *memory, size_t size);

void mapped_file_free(char *memory);

#endif
