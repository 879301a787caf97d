#include "store/removal.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define NOTE_PREFIX "remove-"

static bool remove_file(Path path, Error *error) {
  return unlink(path.text) == 0 || errno == ENOENT ||
         FAIL_ERRNO(error, "cannot remove %s", path.text);
}

// The files go first, since on a full disk the catalog needs their room.
static bool remove_trace(const StorePaths *paths, Catalog *catalog, TraceId id, Error *error) {
  return remove_file(store_trace_path(paths, id), error) &&
         remove_file(store_upload_path(paths, id), error) &&
         remove_file(store_sidecar_path(paths, id), error) && catalog_remove(catalog, id, error);
}

bool removal_run(const StorePaths *paths, Catalog *catalog, TraceId id, Error *error) {
  Path note = path_format("%s/" NOTE_PREFIX "%s", paths->work.text, id.text);
  // A full disk must not prevent a removal. Without room for a new file, the label will do.
  int fd = file_create(note.text, &(Error){0});
  if (fd >= 0) close(fd);
  if (fd < 0) rename(store_sidecar_path(paths, id).text, note.text);
  if (!remove_trace(paths, catalog, id, error)) return false;
  unlink(note.text);
  return true;
}

typedef struct {
  const StorePaths *paths;
  Catalog *catalog;
  const char *work;
} Resumption;

static bool follow_note(void *context, const char *name, Error *error) {
  const Resumption *resumption = context;
  TraceId id;
  bool is_note = text_starts_with(text_of(name), TEXT(NOTE_PREFIX)) &&
                 trace_id_parse(text_of(name + strlen(NOTE_PREFIX)), &id);
  return !is_note || (remove_trace(resumption->paths, resumption->catalog, id, error) &&
                      remove_file(path_format("%s/%s", resumption->work, name), error));
}

bool removal_resume(const StorePaths *paths, Catalog *catalog, const char *work, Error *error) {
  return directory_visit(work, follow_note, &(Resumption){paths, catalog, work}, error);
}
