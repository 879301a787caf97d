#include "cli/destination.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/console.h"

static bool write_bytes(void *destination, Text bytes, Error *error) {
  return console_write(((Destination *)destination)->fd, bytes, error);
}

static bool create_unfinished(Destination *destination, const char *path, Error *error) {
  // Through a link, it is the file behind it that is replaced.
  if (!realpath(path, destination->path.text)) destination->path = path_format("%s", path);
  const char *whole = destination->path.text;
  Path unfinished = path_format("%.*s.traced-%ld.tmp", (int)(path_base_name(whole) - whole), whole,
                                (long)getpid());
  destination->fd = open(unfinished.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (destination->fd < 0) return FAIL_ERRNO(error, "cannot create %s", path);
  destination->unfinished = unfinished;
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
    return create_unfinished(destination, path, error);
  }
  destination->fd = open(path, O_WRONLY | O_CLOEXEC);
  return destination->fd >= 0 || FAIL_ERRNO(error, "cannot write to %s", path);
}

bool destination_keep(Destination *destination, Error *error) {
  return !*destination->unfinished.text ||
         file_publish(destination->unfinished.text, destination->path.text, error);
}

void destination_close(Destination *destination) {
  if (destination->fd > STDERR_FILENO) close(destination->fd);
  if (*destination->unfinished.text) unlink(destination->unfinished.text);
  output_free(&destination->output);
}
