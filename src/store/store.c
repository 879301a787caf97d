#include "store/store.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "store/recovery.h"
#include "store/removal.h"
#include "store/sidecar.h"
#include "store/usage.h"

#define RESERVE_FILE "ballast"

struct Store {
  StorePaths paths;
  FileChanges changes;
  pthread_mutex_t mutex;  // held with the store's lock, since flock does not order memory accesses
  int work_lock;          // the work directory, locked for as long as this process lives
  Catalog *catalog;
  atomic_bool has_unfinished_removal;
  Buffer failed_removals;  // TraceId, under the store's lock; a full disk may leave no marker
};

Catalog *store_catalog(Store *store) { return store->catalog; }

const StorePaths *store_paths(const Store *store) { return &store->paths; }

const char *store_work_directory(const Store *store) { return store->paths.work.text; }

int store_lock(Store *store, Error *error) {
  const char *directory = store->paths.directory.text;
  int lock = directory_lock(directory, LOCK_EX);
  if (lock < 0) error_set_errno(error, "cannot lock the store %s", directory);
  if (lock >= 0) pthread_mutex_lock(&store->mutex);
  return lock;
}

bool store_unlock(Store *store, int lock, bool ok) {
  if (lock < 0) return ok;
  if (store->catalog) usage_record_changes(&store->paths, store->catalog);
  pthread_mutex_unlock(&store->mutex);
  close(lock);
  return ok;
}

static bool claim_work_directory(Store *store, Error *error) {
  StorePaths *paths = &store->paths;
  TraceId name;
  if (!trace_id_generate(&name, error)) return false;
  paths->work = path_format("%s/work/" WORK_PREFIX "%s", paths->directory.text, name.text);
  if (!directory_create(paths->work.text, error)) return false;
  store->work_lock = directory_lock(paths->work.text, LOCK_EX);
  return store->work_lock >= 0 || FAIL_ERRNO(error, "cannot lock %s", paths->work.text);
}

static bool set_up(Store *store, const char *directory, bool repair, Error *error) {
  static const char *const PARTS[] = {"traces", "uploads", "work"};
  StorePaths *paths = &store->paths;
  if (!directory_create(directory, error)) return false;
  if (!realpath(directory, paths->directory.text)) {
    return FAIL_ERRNO(error, "cannot use the store %s", directory);
  }
  for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
    if (!directory_create(store_path(paths, PARTS[i]).text, error)) return false;
  }
  // Under the lock, so that nobody sees the work directory before it is claimed.
  int lock = store_lock(store, error);
  bool ok = lock >= 0 && (store->catalog = recovery_open_catalog(paths, repair, error)) &&
            claim_work_directory(store, error) &&
            recovery_clear_leftovers(paths, store->catalog, error) &&
            (!repair || usage_recount(paths, store->catalog, &(int64_t){0}, error));
  return store_unlock(store, lock, ok);
}

static Store *try_open(const char *directory, bool repair, Error *error) {
  Store *store = allocate(sizeof *store, error);
  if (!store) return NULL;
  store->work_lock = -1;
  store->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  store->paths.changes = &store->changes;
  if (set_up(store, directory, repair, error)) return store;
  store_close(store);
  return NULL;
}

Store *store_open(const char *directory, bool repair, Error *error) {
  Store *store = try_open(directory, repair, error);
  if (error->code != ERROR_NO_SPACE ||
      unlink(path_format("%s/" RESERVE_FILE, directory).text) != 0) {
    return store;
  }
  *error = (Error){0};
  return try_open(directory, repair, error);
}

void store_create_reserve(const Store *store) {
  enum { RESERVE_SIZE = 256 << 10, MIN_FREE_SIZE = 16 * RESERVE_SIZE };
  struct statvfs disk;
  if (statvfs(store->paths.directory.text, &disk) != 0 ||
      disk.f_bavail * disk.f_frsize < MIN_FREE_SIZE) {
    return;
  }
  int fd = open(store_path(&store->paths, RESERVE_FILE).text, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (fd < 0) return;
  posix_fallocate(fd, 0, RESERVE_SIZE);
  close(fd);
}

bool store_recover(Store *store, Error *error) {
  int lock = store_lock(store, error);
  return store_unlock(store, lock,
                      lock >= 0 && recovery_clear_leftovers(&store->paths, store->catalog, error));
}

bool store_measure(Store *store, int64_t *bytes, Error *error) {
  if (!usage_read(&store->paths, store->catalog, bytes, error)) return false;
  if (*bytes >= 0) return true;
  // Most likely someone is changing files just now.
  int lock = store_lock(store, error);
  bool ok = lock >= 0 && usage_read(&store->paths, store->catalog, bytes, error) &&
            (*bytes >= 0 || usage_recount(&store->paths, store->catalog, bytes, error));
  return store_unlock(store, lock, ok);
}

// The caller holds the lock.
static bool remove_entry(Store *store, TraceId id, Error *error) {
  if (removal_run(&store->paths, store->catalog, id, error)) return true;
  store->has_unfinished_removal = true;
  BUFFER_PUSH(&store->failed_removals, id);
  return false;
}

static bool add_entry(Store *store, const Entry *entry, const char *upload, Error *error) {
  const StorePaths *paths = &store->paths;
  // The row comes first, so that recovery finds whatever a crash leaves.
  if (!catalog_add(store->catalog, entry, path_base_name(paths->work.text), error)) return false;
  if (!upload || (sidecar_write(paths, entry, error) &&
                  file_publish(upload, store_upload_path(paths, entry->id).text, error))) {
    return true;
  }
  remove_entry(store, entry->id, &(Error){0});
  return false;
}

bool store_submit(Store *store, Entry *entry, const char *upload, Error *error) {
  // Syncing a large file is slow, so it is done before the lock is taken.
  if ((upload && !file_sync(upload, error)) || !trace_id_generate(&entry->id, error)) return false;
  int lock = store_lock(store, error);
  entry->created_ms = date_now_ms();
  if (!entry->recorded_ms && !entry->recorded_is_given) entry->recorded_ms = entry->created_ms;
  return store_unlock(store, lock, lock >= 0 && add_entry(store, entry, upload, error));
}

// Takes the store's lock and reads the entry's current row. Returns the lock, or -1 on failure.
static int lock_entry(Store *store, TraceId id, Entry *current, Error *error) {
  int lock = store_lock(store, error);
  Error lookup = {0};
  if (lock < 0 || catalog_find(store->catalog, id.text, current, &lookup)) return lock;
  if (lookup.code == ERROR_NOT_FOUND)
    error_set(error, ERROR_CANCELLED, "the trace has been removed");
  error_set(error, lookup.code, "%s", lookup.message);
  store_unlock(store, lock, false);
  return -1;
}

bool store_find_settled(Store *store, TraceId id, Entry *entry, Error *error) {
  int lock = lock_entry(store, id, entry, error);
  return store_unlock(store, lock, lock >= 0);
}

static bool install(Store *store, const Entry *current, Entry *entry, const char *file,
                    Error *error) {
  const StorePaths *paths = &store->paths;
  // A trace may be renamed while it is rebuilt.
  entry_set_name(entry, text_of(current->name));
  entry->tags = current->tags;
  entry->listed = current->listed;
  entry->run_id = current->run_id;
  entry->rank_info = current->rank_info;
  if (entry_is_run(entry)) entry->recorded_ms = current->recorded_ms;
  // A file may have joined a run during its merge. The run's summary then stays as it is.
  if (entry->run_version != current->run_version &&
      !entry_set_summary(entry, buffer_text(&current->summary), error)) {
    return false;
  }
  // A new trace is marked ready once its file is there. A rebuilt one is ready already, and its
  // file must not be found with the old checksum after a crash. An outdated merge must not pass for
  // the new one, so it counts as new.
  bool is_rebuilt = current->state == STATE_READY && !entry_is_outdated(current);
  if (is_rebuilt || current->recorded_is_given) entry->recorded_ms = current->recorded_ms;
  entry->recorded_is_given = current->recorded_is_given;
  if (sidecar_write(paths, entry, error) &&
      (!is_rebuilt || catalog_set_ready(store->catalog, entry, error)) &&
      file_publish(file, store_trace_path(paths, entry->id).text, error) &&
      (is_rebuilt || catalog_set_ready(store->catalog, entry, error))) {
    entry->state = STATE_READY;
    entry->progress = 1;
    return true;
  }
  unlink(store_trace_path(paths, entry->id).text);
  if (current->state != STATE_READY && !file_exists(store_upload_path(paths, entry->id).text)) {
    unlink(store_sidecar_path(paths, entry->id).text);
  }
  return false;
}

bool store_publish(Store *store, Entry *entry, const char *file, Error *error) {
  if (!checksum_of_file(file, &entry->checksum, error) || !file_sync(file, error)) return false;
  Entry current = {0};
  int lock = lock_entry(store, entry->id, &current, error);
  bool ok = store_unlock(store, lock, lock >= 0 && install(store, &current, entry, file, error));
  entry_clear(&current);
  return ok;
}

static bool save_naming(Store *store, Entry *entry, Naming naming, Error *error) {
  if (naming.name) entry_set_name(entry, text_of(naming.name));
  if (naming.recorded_ms) entry->recorded_ms = *naming.recorded_ms;
  entry->recorded_is_given |= naming.recorded_ms != NULL;
  return sidecar_write(&store->paths, entry, error) &&
         catalog_set_naming(store->catalog, entry, error);
}

bool store_keep(Store *store, Entry *entry, Naming naming, Error *error) {
  int lock = lock_entry(store, entry->id, entry, error);
  Text tags = text_of(naming.tags ? naming.tags->text : "");
  bool is_sidecar_current = entry->listed && !naming.name && !tags.size && !naming.recorded_ms;
  entry->listed = true;
  return store_unlock(store, lock,
                      lock >= 0 && tags_add_list(&entry->tags, tags, error) &&
                          (is_sidecar_current || save_naming(store, entry, naming, error)) &&
                          catalog_list_as_latest(store->catalog, entry->id, error));
}

bool store_rename(Store *store, Entry *entry, Naming naming, const TagEdit *edit, Error *error) {
  if (entry->state != STATE_READY) {
    return FAIL(error, ERROR_NOT_READY, "a trace can be renamed or tagged once it is ready");
  }
  int lock = lock_entry(store, entry->id, entry, error);
  if (naming.tags) entry->tags = *naming.tags;
  return store_unlock(store, lock,
                      lock >= 0 && (!edit || tags_edit(&entry->tags, edit, error)) &&
                          save_naming(store, entry, naming, error));
}

bool store_mark_failed(Store *store, TraceId id, const Error *cause, Error *error) {
  Error problem = {0};
  return catalog_set_failed(store->catalog, id, cause, &problem) ||
         problem.code == ERROR_CANCELLED || FAIL_WITH(error, &problem);
}

bool store_remove(Store *store, TraceId id, Error *error) {
  int lock = store_lock(store, error);
  return store_unlock(store, lock, lock >= 0 && remove_entry(store, id, error));
}

bool store_finish_removals(Store *store, Error *error) {
  if (!store->has_unfinished_removal) return true;
  int lock = store_lock(store, error);
  bool ok =
      lock >= 0 && removal_resume(&store->paths, store->catalog, store->paths.work.text, error);
  for (const TraceId *id; ok && (id = BUFFER_LAST(TraceId, &store->failed_removals));) {
    ok = removal_run(&store->paths, store->catalog, *id, error);
    if (ok) store->failed_removals.size -= sizeof *id;
  }
  if (ok) store->has_unfinished_removal = false;
  return store_unlock(store, lock, ok);
}

static bool evict(Store *store, const Entry *entry, Error *error) {
  const StorePaths *paths = &store->paths;
  if (!entry->listed) return remove_entry(store, entry->id, error);
  Path file = store_trace_path(paths, entry->id);
  // A sidecar from an older release lacks the summary, which a catalog rebuild needs once the trace
  // file is gone.
  return sidecar_write(paths, entry, error) &&
         (unlink(file.text) == 0 || FAIL_ERRNO(error, "cannot remove %s", file.text));
}

bool store_evict(Store *store, TraceId id, Error *error) {
  Entry entry = {0};
  int lock = lock_entry(store, id, &entry, error);
  int fd = open(store_trace_path(&store->paths, id).text, O_RDONLY | O_CLOEXEC);
  bool ok = lock >= 0 &&
            (flock(fd, LOCK_EX | LOCK_NB) == 0 || FAIL(error, ERROR_BUSY, "the trace is in use")) &&
            evict(store, &entry, error);
  if (fd >= 0) close(fd);
  entry_clear(&entry);
  return store_unlock(store, lock, ok);
}

bool store_has_evicted(const Store *store, const Entry *entry) {
  return entry->state == STATE_READY && (*entry->path.text == '/' || entry_is_run(entry)) &&
         (entry_is_outdated(entry) ||
          !file_exists(store_trace_path(&store->paths, entry->id).text));
}

Trace *store_open_trace(Store *store, const Entry *entry, Error *error) {
  if (entry->state == STATE_FAILED) {
    error_set(error, ERROR_NOT_READY, "the import failed: %s", entry->failure.message);
    return NULL;
  }
  if (entry->state != STATE_READY) {
    error_set(error, ERROR_NOT_READY, "the trace is still being imported");
    return NULL;
  }
  if (entry_is_outdated(entry)) {
    error_set(error, ERROR_NOT_FOUND, "the run's files have changed since they were merged");
    return NULL;
  }
  Trace *trace = trace_open(store_trace_path(&store->paths, entry->id).text, error);
  if (trace && trace_hold(trace, error) &&
      (!*entry->source_name || trace_rename_source(trace, entry->source_name, error))) {
    return trace;
  }
  trace_close(trace);
  return NULL;
}

void store_describe(const Store *store, const Entry *entry, JsonWriter *json) {
  json_begin_object(json, NULL);
  entry_put_members(entry, json);
  struct stat upload;
  if (stat(store_upload_path(&store->paths, entry->id).text, &upload) == 0) {
    json_begin_object(json, "upload");
    json_put_int(json, "size", upload.st_size);
    json_put_string(json, "sha256", *entry->sha256.text ? entry->sha256.text : NULL);
    json_end_object(json);
  } else {
    json_put_value(json, "upload", NULL_VALUE);
  }
  json_put_bool(json, "evicted", store_has_evicted(store, entry));
  json_end_object(json);
}

void store_close(Store *store) {
  if (!store) return;
  if (store->work_lock >= 0) {
    Error ignored = {0};
    int lock = store_lock(store, &ignored);
    store_unlock(
        store, lock,
        lock >= 0 && recovery_clear_work(&store->paths, store->catalog, store->paths.work.text,
                                         PROCESS_EXITED, &ignored));
    close(store->work_lock);
  }
  catalog_close(store->catalog);
  BUFFERS_FREE(&store->failed_removals, &store->changes.ids);
  free(store);
}
