#include "http/perfetto_session.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool perfetto_session_begin(PerfettoSession *session, const Identity *identity,
                            const char *directory, Error *error) {
  if (*session->tables.text && !strcmp(session->owner.text, identity->key.text)) return true;
  perfetto_session_end(session);
  Path path = path_format("%s/tables-XXXXXX", directory);
  int fd = mkostemp(path.text, O_CLOEXEC);
  if (fd < 0) return FAIL_ERRNO(error, "cannot make a file for the client's tables");
  close(fd);
  *session = (PerfettoSession){path, .owner = identity->key};
  return true;
}

const char *perfetto_session_trace(const PerfettoSession *session) {
  struct stat file;
  return stat(session->tables.text, &file) == 0 && file.st_size ? session->trace.text : "latest";
}

void perfetto_session_end(PerfettoSession *session) {
  if (!*session->tables.text) return;
  unlink(session->tables.text);
  unlink(path_format("%s-journal", session->tables.text).text);
  *session = (PerfettoSession){0};
}
