#include "base/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"

// Starts the file, and precedes the caller's memory.
typedef struct {
  _Alignas(max_align_t) size_t size;  // including this header
  int fd;
} MappingHeader;

static MappingHeader *header_of(char *memory) { return (MappingHeader *)(void *)memory - 1; }

// Extends the file and maps it whole. `old` is its mapping so far, or NULL.
static char *extend(int fd, MappingHeader *old, size_t size) {
  size_t old_total = old ? old->size : 0;
  size_t total = sizeof(MappingHeader) + size;
  do {
    errno = posix_fallocate(fd, (off_t)old_total, (off_t)(total - old_total));
  } while (errno == EINTR);
  if (errno) return NULL;
  MappingHeader *header = old ? mremap(old, old_total, total, MREMAP_MAYMOVE)
                              : mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (header == MAP_FAILED) return NULL;
  *header = (MappingHeader){total, fd};
  return (char *)(header + 1);
}

char *mapped_file_create(const char *directory, size_t size) {
  int fd = file_create_scratch(directory, &(Error){0});
  if (fd < 0) return NULL;
  char *memory = extend(fd, NULL, size);
  if (memory) return memory;
  int reason = errno;
  close(fd);
  errno = reason;
  return NULL;
}

char *mapped_file_grow(char *memory, size_t size) {
  MappingHeader *header = header_of(memory);
  return extend(header->fd, header, size);
}

void mapped_file_free(char *memory) {
  MappingHeader *header = header_of(memory);
  int fd = header->fd;
  munmap(header, header->size);
  close(fd);
}
