#include "cli/destination.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/console.h"

static bool write_bytes(void *destination, Text bytes, Error *error) {
  return console_write(((Destination *)destination)->fd, bytes, error);
}

static bool create_temporary(Destination *destination, const char *path, Error *error) {
  // If `path` is a symbolic link, replace its target and keep the link.
  if (!realpath(path, destination->path.text)) destination->path = path_format("%s", path);
  const char *target = destination->path.text;
  Path temporary = path_format("%.*s.traced-%ld.tmp", (int)(path_base_name(target) - target),
                               target, (long)getpid());
  destination->fd = open(temporary.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (destination->fd < 0) return FAIL_ERRNO(error, "cannot create %s", path);
  destination->temporary = temporary;
  return true;
}

bool destination_open(Destination *destination, const char *path, Error *error) {
  *destination = (Destination){{write_bytes, .context = destination}, .fd = STDOUT_FILENO};
  if (!path || !strcmp(path, "-")) return true;
  const char *suffix = strrchr(path, '.');
  if (suffix && !strcmp(suffix, ".gz") && !output_compress(&destination->output, error))
    return false;
  struct stat status;
  if (stat(path, &status) != 0 || S_ISREG(status.st_mode)) {
    return create_temporary(destination, path, error);
  }
  destination->fd = open(path, O_WRONLY | O_CLOEXEC);
  return destination->fd >= 0 || FAIL_ERRNO(error, "cannot write to %s", path);
}

static bool has_suffix(const char *path, const char *suffix) {
  return strlen(path) >= strlen(suffix) && !strcmp(path + strlen(path) - strlen(suffix), suffix);
}

bool destination_open_for_files(Destination *destination, const char *path, Error *error) {
  struct stat status;
  bool exists = path && stat(path, &status) == 0;
  if (!path || !strcmp(path, "-") || has_suffix(path, ".tar") || has_suffix(path, ".tar.gz") ||
      (exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))) {
    return destination_open(destination, path, error);
  }
  destination_open(destination, NULL, error);
  destination->directory = path;
  destination->has_made_directory = !exists;
  if (!exists) return directory_create(path, error);
  return S_ISDIR(status.st_mode) ||
         FAIL(error, ERROR_USAGE, "-o needs a directory or a .tar file, and %s is neither", path);
}

bool destination_commit(Destination *destination, Error *error) {
  return !*destination->temporary.text ||
         file_publish(destination->temporary.text, destination->path.text, error);
}

bool destination_finish(Destination *destination, Error *error) {
  return output_finish(&destination->output, error) && destination_commit(destination, error);
}

void destination_close(Destination *destination) {
  if (destination->fd > STDERR_FILENO) close(destination->fd);
  if (*destination->temporary.text) unlink(destination->temporary.text);
  // It is empty only after a failure.
  if (destination->has_made_directory) rmdir(destination->directory);
  output_free(&destination->output);
}
