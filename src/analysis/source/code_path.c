#include "analysis/source/code_path.h"

#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/limits.h"

// `path` has no links.
static bool is_under_any(const char *path, const Buffer *directories) {
  for (size_t i = 0; i < BUFFER_COUNT(const char *, directories); i++) {
    Path root;
    if (!realpath(BUFFER_ITEMS(const char *, directories)[i], root.text)) continue;
    size_t size = strlen(root.text);
    if (!strncmp(path, root.text, size) && (size == 1 || path[size] == '/')) return true;
  }
  return false;
}

bool code_path_visit(const Buffer *directories, const Interner *names, Progress *progress,
                     CodeFileVisitor visit, void *context, Error *error) {
  for (size_t i = 0; i < BUFFER_COUNT(const char *, directories) && !error_occurred(error); i++) {
    Path root;
    if (!realpath(BUFFER_ITEMS(const char *, directories)[i], root.text)) continue;
    FTS *walk =
        fts_open((char *[]){root.text, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    if (!walk) return FAIL_ERRNO(error, "cannot read a directory of --code-path");
    for (FTSENT *entry; !error_occurred(error) && (entry = fts_read(walk));) {
      Path target;
      if (entry->fts_info == FTS_D) {
        if (!strcmp(entry->fts_name, ".git")) fts_set(walk, entry, FTS_SKIP);
        progress_update(progress, 0, error);
      } else if (entry->fts_info != FTS_DP && interner_find(names, text_of(entry->fts_name)) &&
                 realpath(entry->fts_path, target.text) && is_under_any(target.text, directories)) {
        visit(context, text_of(entry->fts_path), strlen(root.text), target.text, error);
      }
    }
    fts_close(walk);
  }
  return !error_occurred(error);
}

bool code_file_read(const char *path, Buffer *text, Error *error) {
  struct stat status;
  text->size = 0;
  if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
  int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (fd < 0) return false;
  bool ok = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
            (uint64_t)status.st_size <= max_string_size() &&
            (buffer_reserve(text, (size_t)status.st_size + 1) || FAIL_MEMORY(error)) &&
            file_read_at(fd, text->data, (size_t)status.st_size, 0, &(Error){0});
  if (ok) text->size = (size_t)status.st_size;
  close(fd);
  return ok;
}
