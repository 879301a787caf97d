#include "symbols/file_view.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

FileView file_view_of_part(int fd, int64_t offset, size_t size, Error *error) {
  if (!size) return (FileView){0};
  int64_t lead = offset % sysconf(_SC_PAGESIZE);
  // libelf writes to a section's header when it decompresses the section.
  char *memory = mmap(NULL, size + (size_t)lead, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_NORESERVE, fd, offset - lead);
  if (memory != MAP_FAILED) return (FileView){memory + lead, size, (size_t)lead};
  if (errno == ENOMEM) error_set_errno(error, "cannot map a file of symbols");
  return (FileView){0};
}

FileView file_view_of_path(const char *path, Error *error) {
  FileView view = {0};
  struct stat status;
  // Opening a device can have effects, so the kind is checked first too.
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return view;
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (fd < 0) {
    if (errno == EMFILE || errno == ENFILE || errno == ENOMEM)
      error_set_errno(error, "cannot open a file of symbols");
    return view;
  }
  if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
    view = file_view_of_part(fd, 0, (size_t)status.st_size, error);
  close(fd);
  return view;
}

void file_view_close(FileView *view) {
  if (view->data) munmap(view->data - view->lead, view->size + view->lead);
  *view = (FileView){0};
}
