#include "store/removal.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "store/catalog/runs.h"
#include "store/usage.h"

#define MARKER_PREFIX "remove-"

static bool remove_file(Path path, Error *error) {
  return unlink(path.text) == 0 || errno == ENOENT ||
         FAIL_ERRNO(error, "cannot remove %s", path.text);
}

bool removal_remove_files(const StorePaths *paths, TraceId id, Error *error) {
  usage_will_change(paths, id);
  return remove_file(store_trace_path(paths, id), error) &&
         remove_file(store_upload_path(paths, id), error) &&
         remove_file(store_sidecar_path(paths, id), error);
}

static bool remove_files_of_run(const StorePaths *paths, Catalog *catalog, TraceId run,
                                Error *error) {
  Buffer files = {0};
  bool ok = catalog_read_run_files(catalog, run, &files, error);
  for (size_t i = 0; ok && i < BUFFER_COUNT(RankFile, &files); i++) {
    ok = removal_remove_files(paths, BUFFER_ITEMS(RankFile, &files)[i].id, error);
  }
  buffer_free(&files);
  return ok;
}

// The run's merge goes too, since it holds a copy of the file.
static bool remove_from_run(const StorePaths *paths, Catalog *catalog, TraceId id, const Entry *run,
                            Error *error) {
  usage_will_change(paths, run->id);
  return (run->rank_count > 1 ? remove_file(store_trace_path(paths, run->id), error)
                              : removal_remove_files(paths, run->id, error)) &&
         catalog_begin(catalog, error) &&
         catalog_end(
             catalog,
             catalog_remove(catalog, id, error) && catalog_refresh_run(catalog, run->id, error),
             error);
}

// Leaves the entry empty if the catalog lacks it.
static bool find_if_present(Catalog *catalog, TraceId id, Entry *entry, Error *error) {
  Error lookup = {0};
  entry_clear(entry);
  return !*id.text || catalog_find(catalog, id.text, entry, &lookup) ||
         lookup.code == ERROR_NOT_FOUND || FAIL_WITH(error, &lookup);
}

// The files go first, because on a full disk the catalog needs the space that they free.
static bool remove_trace(const StorePaths *paths, Catalog *catalog, TraceId id, Error *error) {
  Entry entry = {0};
  Entry run = {0};
  bool ok = removal_remove_files(paths, id, error) && find_if_present(catalog, id, &entry, error) &&
            (!entry_is_run(&entry) || remove_files_of_run(paths, catalog, id, error)) &&
            find_if_present(catalog, entry.run_id, &run, error) &&
            (entry_is_run(&run) ? remove_from_run(paths, catalog, id, &run, error)
                                : catalog_remove(catalog, id, error));
  entry_clear(&entry);
  entry_clear(&run);
  return ok;
}

bool removal_run(const StorePaths *paths, Catalog *catalog, TraceId id, Error *error) {
  Path marker = path_format("%s/" MARKER_PREFIX "%s", paths->work.text, id.text);
  // A full disk must not prevent a removal. If no file can be created, the sidecar is renamed to
  // serve as the marker.
  int fd = file_create(marker.text, &(Error){0});
  if (fd >= 0) close(fd);
  usage_will_change(paths, id);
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
