#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/log.h"

// Recovery removes only directories named so, even if the store shares its place with other files.
#define WORK_PREFIX "traced-"

struct Store {
  Path directory;
  Path work;
  int work_lock;  // the work directory, locked for as long as this process lives
  Catalog *catalog;
};

static Path trace_path(const Store *store, TraceId id, const char *suffix) {
  return path_format("%s/traces/%s.%s", store->directory.text, id.text, suffix);
}

Path store_upload_path(const Store *store, TraceId id) {
  return path_format("%s/uploads/%s", store->directory.text, id.text);
}

Catalog *store_catalog(Store *store) { return store->catalog; }

const char *store_work_directory(const Store *store) { return store->work.text; }

// -1 if it cannot be had.
static int lock_directory(const char *path, int operation) {
  int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, operation)) == 0) return fd;
  int reason = errno;
  close(fd);
  errno = reason;
  return -1;
}

static bool exists(Path path) { return access(path.text, F_OK) == 0; }

static bool awaits_import(const Store *store, TraceId id) {
  return exists(store_upload_path(store, id)) && !exists(trace_path(store, id, "db"));
}

static bool write_label(Store *store, const Entry *entry, Error *error) {
  Path draft = path_format("%s/%s-%d.json", store->work.text, entry->id.text, gettid());
  return entry_write_label(entry, draft.text, error) &&
         file_publish(draft.text, trace_path(store, entry->id, "json").text, error);
}

static Entry labelled_entry(const Store *store, TraceId id) {
  Entry entry = {.id = id};
  if (!entry_read_label(&entry, trace_path(store, id, "json").text, &(Error){0})) {
    entry_set_name(&entry, text_of(id.text));
  }
  return entry;
}

static bool restore_trace(void *context, const char *file, Error *error) {
  Store *store = context;
  TraceId id;
  const char *dot = strchr(file, '.');
  if (!dot || strcmp(dot, ".db") != 0 || !trace_id_parse(text_between(file, dot), &id)) return true;
  Entry entry = labelled_entry(store, id);
  Error problem = {0};
  bool opens = entry_summarize(&entry, trace_path(store, id, "db").text, &problem);
  if (!opens) entry.path.text[0] = '\0';  // or a new import of that path would replace it
  bool ok = catalog_add(store->catalog, &entry, NULL, error) &&
            (opens ? catalog_set_ready(store->catalog, &entry, error)
                   : catalog_set_failed(store->catalog, id, &problem, error));
  entry_clear(&entry);
  return ok;
}

static bool restore_upload(void *context, const char *file, Error *error) {
  Store *store = context;
  TraceId id;
  if (!trace_id_parse(text_of(file), &id) || !awaits_import(store, id)) return true;
  Entry entry = labelled_entry(store, id);
  return catalog_add(store->catalog, &entry, NULL, error);
}

static bool open_catalog(Store *store, Error *error) {
  bool is_new;
  const char *directory = store->directory.text;
  store->catalog = catalog_open(path_format("%s/catalog.db", directory).text, &is_new, error);
  if (!store->catalog || !is_new) return store->catalog != NULL;
  return directory_visit(path_format("%s/traces", directory).text, restore_trace, store, error) &&
         directory_visit(path_format("%s/uploads", directory).text, restore_upload, store, error) &&
         catalog_mark_complete(store->catalog, error);
}

static bool clear_work_if_unlocked(void *context, const char *name, Error *error) {
  Store *store = context;
  Path work = path_format("%s/work/%s", store->directory.text, name);
  bool is_ours = text_starts_with(text_of(name), TEXT(WORK_PREFIX)) &&
                 trace_id_parse(text_of(name + strlen(WORK_PREFIX)), &(TraceId){0});
  int lock = is_ours ? lock_directory(work.text, LOCK_EX | LOCK_NB) : -1;
  if (lock < 0) return true;
  if (catalog_forget_importer(store->catalog, name, error)) directory_remove(work.text);
  close(lock);
  return !error_occurred(error);
}

// An upload was acknowledged, so it waits for a daemon. A file can simply be imported again.
static bool remove_unless_uploaded(void *context, Entry *entry, Error *error) {
  return entry->state == STATE_FAILED || exists(store_upload_path(context, entry->id)) ||
         store_remove(context, entry->id, error);
}

static bool recover(Store *store, Error *error) {
  Path work = path_format("%s/work", store->directory.text);
  return directory_visit(work.text, clear_work_if_unlocked, store, error) &&
         catalog_visit_orphans(store->catalog, remove_unless_uploaded, store, error);
}

static bool claim_work_directory(Store *store, Error *error) {
  TraceId name;
  if (!trace_id_generate(&name, error)) return false;
  store->work = path_format("%s/work/" WORK_PREFIX "%s", store->directory.text, name.text);
  if (!directory_create(store->work.text, error)) return false;
  store->work_lock = lock_directory(store->work.text, LOCK_EX);
  return store->work_lock >= 0 || FAIL_ERRNO(error, "cannot lock %s", store->work.text);
}

static bool set_up(Store *store, const char *directory, Error *error) {
  static const char *const PARTS[] = {"traces", "uploads", "work"};
  if (!directory_create(directory, error)) return false;
  if (!realpath(directory, store->directory.text)) {
    return FAIL_ERRNO(error, "cannot use the store %s", directory);
  }
  for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
    if (!directory_create(path_format("%s/%s", directory, PARTS[i]).text, error)) return false;
  }
  // One process at a time, so that none sees another's work directory before it is locked.
  int lock = lock_directory(store->directory.text, LOCK_EX);
  if (lock < 0) return FAIL_ERRNO(error, "cannot lock the store %s", directory);
  bool ok =
      open_catalog(store, error) && recover(store, error) && claim_work_directory(store, error);
  close(lock);
  return ok;
}

Store *store_open(const char *directory, Error *error) {
  Store *store = allocate(sizeof *store, error);
  if (!store) return NULL;
  store->work_lock = -1;
  if (set_up(store, directory, error)) return store;
  store_close(store);
  return NULL;
}

bool store_submit(Store *store, Entry *entry, const char *upload, Error *error) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  entry->created_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
  // The row comes first, so that recovery finds whatever a crash leaves.
  if (!trace_id_generate(&entry->id, error) ||
      !catalog_add(store->catalog, entry, path_base_name(store->work.text), error)) {
    return false;
  }
  if (!upload || (write_label(store, entry, error) &&
                  file_publish(upload, store_upload_path(store, entry->id).text, error))) {
    return true;
  }
  store_remove(store, entry->id, &(Error){0});
  return false;
}

typedef struct {
  Store *store;
  EntryVisitor adopt;
  void *context;
} Adoption;

static bool claim_upload(void *context, Entry *entry, Error *error) {
  const Adoption *adoption = context;
  Store *store = adoption->store;
  bool is_ours =
      (entry->state == STATE_QUEUED ? exists(store_upload_path(store, entry->id))
                                    : awaits_import(store, entry->id)) &&
      catalog_claim(store->catalog, entry->id, path_base_name(store->work.text), &(Error){0});
  return !is_ours || adoption->adopt(adoption->context, entry, error);
}

bool store_adopt_uploads(Store *store, EntryVisitor adopt, void *context, Error *error) {
  return catalog_visit_orphans(store->catalog, claim_upload, &(Adoption){store, adopt, context},
                               error);
}

static void remove_files(const Store *store, TraceId id) {
  unlink(trace_path(store, id, "db").text);
  unlink(trace_path(store, id, "json").text);
  unlink(store_upload_path(store, id).text);
}

bool store_publish(Store *store, Entry *entry, const char *file, Error *error) {
  if (!write_label(store, entry, error) ||
      !file_publish(file, trace_path(store, entry->id, "db").text, error) ||
      !catalog_set_ready(store->catalog, entry, error)) {
    unlink(trace_path(store, entry->id, "db").text);
    if (!awaits_import(store, entry->id)) unlink(trace_path(store, entry->id, "json").text);
    return false;
  }
  entry->state = STATE_READY;
  entry->progress = 1;
  return true;
}

void store_mark_failed(Store *store, TraceId id, const Error *cause) {
  Error error = {0};
  if (!catalog_set_failed(store->catalog, id, cause, &error) && error.code != ERROR_CANCELLED) {
    log_line("cannot record that %s failed: %s", id.text, error.message);
  } else if (cause->code == ERROR_BAD_INPUT) {
    remove_files(store, id);
  }
}

bool store_keep(Store *store, Entry *entry, const char *name, Error *error) {
  bool label_holds = entry->listed && !name;
  if (name) entry_set_name(entry, text_of(name));
  entry->listed = true;
  return (label_holds || write_label(store, entry, error)) &&
         catalog_set_listed(store->catalog, entry, error);
}

bool store_rename(Store *store, Entry *entry, Text name, Error *error) {
  if (entry->state != STATE_READY) {
    return FAIL(error, ERROR_NOT_READY, "a trace can be renamed once it is ready");
  }
  entry_set_name(entry, name);
  if (!write_label(store, entry, error)) return false;
  if (catalog_set_name(store->catalog, entry, error)) return true;
  if (error->code == ERROR_CANCELLED) remove_files(store, entry->id);  // it was removed meanwhile
  return false;
}

bool store_remove(Store *store, TraceId id, Error *error) {
  // Before, so that a crash leaves no file unlisted; after, in case an import just finished.
  remove_files(store, id);
  bool ok = catalog_remove(store->catalog, id, error);
  remove_files(store, id);
  return ok;
}

Trace *store_open_trace(Store *store, const Entry *entry, Error *error) {
  Path path = trace_path(store, entry->id, "db");
  if (entry->state == STATE_FAILED) {
    error_set(error, ERROR_NOT_READY, "the import failed: %s", entry->failure.message);
  } else if (entry->state != STATE_READY) {
    error_set(error, ERROR_NOT_READY, "the trace is still being imported");
  } else if (!exists(path)) {
    error_set(error, ERROR_NOT_FOUND, "the trace's file has been removed");
  } else {
    return trace_open(path.text, error);
  }
  return NULL;
}

void store_close(Store *store) {
  if (!store) return;
  if (store->work_lock >= 0) {
    // If this fails, the directory stays as the sign for the next recovery.
    if (catalog_forget_importer(store->catalog, path_base_name(store->work.text), &(Error){0})) {
      directory_remove(store->work.text);
    }
    close(store->work_lock);
  }
  catalog_close(store->catalog);
  free(store);
}
