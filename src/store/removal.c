#include "store/removal.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define MARKER_PREFIX "remove-"

static bool remove_file(Path path, Error *error) {
  return unlink(path.text) == 0 || errno == ENOENT ||
         FAIL_ERRNO(error, "cannot remove %s", path.text);
}

// The files go first, because on a full disk the catalog needs the space that they free.
static bool remove_trace(const StorePaths *paths, Catalog *catalog, TraceId id, Error *error) {
  return remove_file(store_trace_path(paths, id), error) &&
         remove_file(store_upload_path(paths, id), error) &&
         remove_file(store_sidecar_path(paths, id), error) && catalog_remove(catalog, id, error);
}

bool removal_run(const StorePaths *paths, Catalog *catalog, TraceId id, Error *error) {
  Path marker = path_format("%s/" MARKER_PREFIX "%s", paths->work.text, id.text);
  // A full disk must not prevent a removal. If no file can be created, the sidecar is renamed to
  // serve as the marker.
  int fd = file_create(marker.text, &(Error){0});
  if (fd >= 0) close(fd);
  if (fd < 0) rename(store_sidecar_path(paths, id).text, marker.text);
  if (!remove_trace(paths, catalog, id, error)) return false;
  unlink(marker.text);
  return true;
}

typedef struct {
  const StorePaths *paths;
  Catalog *catalog;
  const char *work;
} Resumption;

static bool resume_if_marker(void *context, const char *name, Error *error) {
  const Resumption *resumption = context;
  TraceId id;
  bool is_marker = text_starts_with(text_of(name), TEXT(MARKER_PREFIX)) &&
                   trace_id_parse(text_of(name + strlen(MARKER_PREFIX)), &id);
  return !is_marker || (remove_trace(resumption->paths, resumption->catalog, id, error) &&
                        remove_file(path_format("%s/%s", resumption->work, name), error));
}

bool removal_resume(const StorePaths *paths, Catalog *catalog, const char *work, Error *error) {
  return directory_visit(work, resume_if_marker, &(Resumption){paths, catalog, work}, error);
}
