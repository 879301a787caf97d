#include "store/recovery.h"

#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/log.h"
#include "store/catalog/runs.h"
#include "store/crash_marker.h"
#include "store/removal.h"
#include "store/sidecar.h"
#include "store/tracefile/stated_time.h"

typedef struct {
  const StorePaths *paths;
  Catalog *catalog;
  size_t restored;
  bool has_other_process;
} Recovery;

bool recovery_clear_work(const StorePaths *paths, Catalog *catalog, const char *work,
                         ProcessEnd end, Error *error) {
  if (!removal_resume(paths, catalog, work, error) ||
      !catalog_forget_importer(catalog, path_base_name(work), end, error)) {
    return false;
  }
  directory_remove(work);
  return true;
}

// If recovery->catalog is NULL, this only finds out whether another process uses the store.
static bool clear_work_if_unlocked(void *context, const char *name, Error *error) {
  Recovery *recovery = context;
  if (!text_starts_with(text_of(name), TEXT(WORK_PREFIX)) ||
      !trace_id_parse(text_of(name + strlen(WORK_PREFIX)), &(TraceId){0})) {
    return true;
  }
  Path work = path_format("%s/work/%s", recovery->paths->directory.text, name);
  int lock = directory_lock(work.text, LOCK_EX | LOCK_NB);
  recovery->has_other_process |= lock < 0;
  if (lock < 0) return true;
  ProcessEnd end = crash_marker_exists(work.text) ? PROCESS_CRASHED : PROCESS_KILLED;
  bool ok = !recovery->catalog ||
            recovery_clear_work(recovery->paths, recovery->catalog, work.text, end, error);
  close(lock);
  return ok;
}

static bool visit_work(Recovery *recovery, Error *error) {
  return directory_visit(store_path(recovery->paths, "work").text, clear_work_if_unlocked, recovery,
                         error);
}

// An import that a daemon acknowledged is kept for the next daemon. A command's import is removed,
// since the command can simply be run again.
static bool remove_unless_resumable(void *context, Entry *entry, Error *error) {
  const Recovery *recovery = context;
  return entry->state == STATE_FAILED || entry->has_recipe ||
         file_exists(store_upload_path(recovery->paths, entry->id).text) ||
         removal_run(recovery->paths, recovery->catalog, entry->id, error);
}

bool recovery_clear_leftovers(const StorePaths *paths, Catalog *catalog, Error *error) {
  Recovery recovery = {paths, .catalog = catalog};
  return visit_work(&recovery, error) &&
         catalog_visit_orphans(catalog, remove_unless_resumable, &recovery, error);
}

// Sets the entry's state from the files that exist. A sidecar with a summary, but no trace file or
// upload, belongs to an evicted trace.
static void infer_state(const StorePaths *paths, Entry *entry) {
  Path trace = store_trace_path(paths, entry->id);
  if (entry_is_run(entry)) {
    entry->fingerprint[0] = '\0';  // its merge may be of other files than those that are restored
  } else if (file_exists(trace.text)) {
    entry_summarize(entry, trace.text, &entry->failure);
  } else if (file_exists(store_upload_path(paths, entry->id).text)) {
    return;
  } else if (!entry->summary.size) {
    error_set(&entry->failure, ERROR_DAMAGED_STORE, "the trace's file is missing");
  }
  entry->state = error_occurred(&entry->failure) ? STATE_FAILED : STATE_READY;
  // Forget the path, or the next import of that path would remove the failed entry.
  if (entry->state == STATE_FAILED) entry->path.text[0] = '\0';
}

static bool add_from_files(Recovery *recovery, TraceId id, Entry *entry, Error *error) {
  Catalog *catalog = recovery->catalog;
  Error sidecar_error = {0};
  sidecar_read(recovery->paths, id, entry, &sidecar_error);
  infer_state(recovery->paths, entry);
  // One damaged trace must not stop the rebuild. A lack of memory does stop it, because that is
  // temporary and must not be recorded as damage.
  if (sidecar_error.code == ERROR_NO_MEMORY || entry->failure.code == ERROR_NO_MEMORY) {
    return FAIL_MEMORY(error);
  }
  recovery->restored++;
  entry->needs_grouping = entry_is_rank(entry);  // in case its run is lost
  return catalog_add(catalog, entry, NULL, error) &&
         (!entry_is_rank(entry) || catalog_set_grouping(catalog, entry, error)) &&
         (entry->state != STATE_READY || catalog_set_ready(catalog, entry, error)) &&
         (entry->state != STATE_FAILED || catalog_set_failed(catalog, id, &entry->failure, error));
}

static bool restore_if_unknown(void *context, const char *file, Error *error) {
  Recovery *recovery = context;
  Text stem = {file, strcspn(file, ".")};
  const char *suffix = file + stem.size;
  TraceId id;
  if (!trace_id_parse(stem, &id) ||
      (*suffix && strcmp(suffix, ".db") != 0 && strcmp(suffix, ".json") != 0)) {
    return true;
  }
  Entry entry = {0};
  Error lookup = {0};
  bool ok = catalog_find(recovery->catalog, id.text, &entry, &lookup) ||
            (lookup.code == ERROR_NOT_FOUND ? add_from_files(recovery, id, &entry, error)
                                            : FAIL_WITH(error, &lookup));
  entry_clear(&entry);
  return ok;
}

static bool refresh_run(void *context, Entry *run, Error *error) {
  const Recovery *recovery = context;
  Buffer files = {0};
  bool ok = catalog_read_run_files(recovery->catalog, run->id, &files, error) &&
            (files.size || removal_remove_files(recovery->paths, run->id, error)) &&
            catalog_refresh_run(recovery->catalog, run->id, error);
  buffer_free(&files);
  return ok;
}

static bool restore_entries(Recovery *recovery, Error *error) {
  const StorePaths *paths = recovery->paths;
  if (!visit_work(recovery, error) ||  // first, or a half-removed trace would come back
      !directory_visit(store_path(paths, "traces").text, restore_if_unknown, recovery, error) ||
      !directory_visit(store_path(paths, "uploads").text, restore_if_unknown, recovery, error)) {
    return false;
  }
  if (!recovery->restored) return true;
  log_line("traces restored to the catalog: %zu", recovery->restored);
  return catalog_forget_lost_runs(recovery->catalog, error) &&
         catalog_visit_path(recovery->catalog, RUN_PATH, refresh_run, recovery, error);
}

static bool infer_recorded(void *context, Entry *entry, Error *error) {
  const Recovery *recovery = context;
  Error problem = {0};
  entry->recorded_ms = entry->created_ms ? entry->created_ms : date_now_ms();
  stated_time_read(store_trace_path(recovery->paths, entry->id).text, &entry->recorded_ms,
                   &problem);
  return (problem.code != ERROR_NO_MEMORY || FAIL_MEMORY(error)) &&
         catalog_set_naming(recovery->catalog, entry, error);
}

static bool set_aside_if_damaged(const StorePaths *paths, Error *error) {
  Path path = store_path(paths, "catalog.db");
  if (!catalog_is_damaged(path.text)) return true;
  Recovery recovery = {.paths = paths};
  if (!visit_work(&recovery, error)) return false;
  if (recovery.has_other_process) {
    return FAIL(error, ERROR_DAMAGED_STORE, "%s is damaged; stop the daemon to have it rebuilt",
                path.text);
  }
  if (rename(path.text, store_path(paths, "catalog.db.damaged").text) != 0) {
    return FAIL_ERRNO(error, "cannot move %s", path.text);
  }
  unlink(store_path(paths, "catalog.db-wal").text);
  unlink(store_path(paths, "catalog.db-shm").text);
  log_line("the catalog was damaged; it is kept as catalog.db.damaged");
  return true;
}

Catalog *recovery_open_catalog(const StorePaths *paths, bool repair, Error *error) {
  if (repair && !set_aside_if_damaged(paths, error)) return NULL;
  bool is_new;
  Catalog *catalog = catalog_open(store_path(paths, "catalog.db").text, &is_new, error);
  Recovery recovery = {paths, .catalog = catalog};
  if (catalog && (!(is_new || repair) || restore_entries(&recovery, error)) &&
      (!is_new || catalog_mark_complete(catalog, error)) &&
      catalog_visit_undated(catalog, infer_recorded, &recovery, error)) {
    return catalog;
  }
  catalog_close(catalog);
  return NULL;
}
