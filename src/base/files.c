#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 64 << 10 };

Path path_format(const char *format, ...) {
  Path path;
  va_list arguments;
  va_start(arguments, format);
  int size = vsnprintf(path.text, sizeof path.text, format, arguments);
  va_end(arguments);
  if (size < 0 || (size_t)size >= sizeof path.text) path.text[0] = '\0';
  return path;
}

const char *path_base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

bool file_write(int fd, Text bytes, Error *error) {
  while (bytes.size) {
    ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes.data, bytes.size));
    if (written < 0) return FAIL_ERRNO(error, "cannot write");
    bytes = text_after(bytes, (size_t)written);
  }
  return true;
}

bool file_read_at(int fd, void *bytes, size_t size, int64_t offset, Error *error) {
  for (size_t done = 0; done < size;) {
    ssize_t got =
        TEMP_FAILURE_RETRY(pread(fd, (char *)bytes + done, size - done, offset + (int64_t)done));
    if (got < 0) return FAIL_ERRNO(error, "cannot read");
    if (got == 0) return FAIL(error, ERROR_SYSTEM, "cannot read: the file ends early");
    done += (size_t)got;
  }
  return true;
}

bool file_read_all(int fd, Buffer *out, Error *error) {
  for (;;) {
    if (!buffer_reserve(out, READ_STEP)) return FAIL_MEMORY(error);
    ssize_t got = read(fd, out->data + out->size, READ_STEP);
    if (got < 0) return FAIL_ERRNO(error, "cannot read");
    if (got == 0) return true;
    out->size += (size_t)got;
  }
}

bool file_load(const char *path, Buffer *out, Error *error) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return FAIL_ERRNO(error, "cannot open %s", path);
  Error problem = {0};
  bool ok = file_read_all(fd, out, &problem) ||
            FAIL(error, problem.code, "%s: %s", path, problem.message);
  close(fd);
  return ok && (buffer_pad(out) || FAIL_MEMORY(error));
}

int file_open_input(const char *path, Error *error) {
  // Without O_NONBLOCK, opening a FIFO would wait for its writer.
  int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                             : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  if (fd < 0) error_set_errno(error, "cannot open it");
  return fd;
}

bool file_exists(const char *path) {
  return access(path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

bool is_directory(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

int file_create(const char *path, Error *error) {
  int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (fd < 0) error_set_errno(error, "cannot create %s", path);
  return fd;
}

int file_create_scratch(const char *directory, Error *error) {
  Path path = path_format("%s/scratch-XXXXXX", directory);
  int fd = mkostemp(path.text, O_CLOEXEC);
  if (fd < 0) {
    error_set_errno(error, "cannot create a file in %s", directory);
  } else {
    unlink(path.text);
  }
  return fd;
}

bool file_sync(const char *path, Error *error) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  bool ok = (fd >= 0 && fsync(fd) == 0) || FAIL_ERRNO(error, "cannot sync %s", path);
  if (fd >= 0) close(fd);
  return ok;
}

bool file_publish(const char *from, const char *to, Error *error) {
  if (!file_sync(from, error)) return false;
  if (rename(from, to) != 0) return FAIL_ERRNO(error, "cannot create %s", to);
  return file_sync(path_format("%.*s.", (int)(path_base_name(to) - to), to).text, error);
}

bool directory_create(const char *path, Error *error) {
  Path parent = path_format("%s", path);
  for (char *at = parent.text; *at; at++) {
    if (*at != '/' || at == parent.text) continue;
    *at = '\0';
    mkdir(parent.text, 0777);  // a failure that matters is reported by the last mkdir
    *at = '/';
  }
  return mkdir(path, 0777) == 0 || errno == EEXIST || FAIL_ERRNO(error, "cannot create %s", path);
}

bool directory_visit(const char *path, bool (*visit)(void *context, const char *name, Error *error),
                     void *context, Error *error) {
  DIR *directory = opendir(path);
  if (!directory) return FAIL_ERRNO(error, "cannot list %s", path);
  bool ok = true;
  for (const struct dirent *entry; ok && (errno = 0, entry = readdir(directory));) {
    if (entry->d_name[0] != '.') ok = visit(context, entry->d_name, error);
  }
  ok = ok && (!errno || FAIL_ERRNO(error, "cannot list %s", path));
  closedir(directory);
  return ok;
}

int directory_lock(const char *path, int operation) {
  int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, operation)) == 0) return fd;
  int reason = errno;
  close(fd);
  errno = reason;
  return -1;
}

static bool remove_entry(void *directory, const char *name, Error *error) {
  (void)error;
  unlink(path_format("%s/%s", (const char *)directory, name).text);
  return true;
}

void directory_remove(const char *path) {
  Error ignored = {0};
  directory_visit(path, remove_entry, (void *)path, &ignored);
  rmdir(path);
}
