#include "ingest/import.h"

#include <stdio.h>
#include <stdlib.h>

#include <time.h>
#include <unistd.h>

#include "base/log.h"

#include "input/file_stream.h"

typedef struct {
  Store *store;
  Entry *wanted;
} Lookup;

// Reuses an earlier import of the same file, and drops those that are of no use any more.
static bool consider_earlier(void *context, Entry *earlier, Error *error) {
  const Lookup *lookup = context;
  Entry *wanted = lookup->wanted;
  if (earlier->state == STATE_FAILED) return store_remove(lookup->store, earlier->id, error);
  if (earlier->state != STATE_READY || wanted->state == STATE_READY) return true;
  Trace *trace = strcmp(earlier->fingerprint, wanted->fingerprint) == 0
                     ? store_open_trace(lookup->store, earlier, &(Error){0})
                     : NULL;
  if (!trace) return earlier->listed || store_remove(lookup->store, earlier->id, error);
  trace_close(trace);
  *wanted = *earlier;
  json_incref(wanted->summary);
  return true;
}

static bool evict_if_useless(void *store, Entry *cached, Error *error) {
  enum { DAY_SECONDS = 24 * 60 * 60 };
  // Merges have no one file to go with. What came through a pipe is removed by its command, unless
  // that was killed.
  bool is_useless = *cached->path.text == '/'
                        ? access(cached->path.text, F_OK) != 0
                        : cached->created_ms / 1000 < time(NULL) - DAY_SECONDS;
  return !is_useless || store_remove(store, cached->id, error);
}

static bool reuse_or_submit(Store *store, Entry *entry, Error *error) {
  Path known_as = entry->path;
  if (*known_as.text && !catalog_visit_path(store_catalog(store), known_as.text, consider_earlier,
                                            &(Lookup){store, entry}, error)) {
    return false;
  }
  return entry->state == STATE_READY ||
         (catalog_visit_cache(store_catalog(store), evict_if_useless, store, error) &&
          store_submit(store, entry, NULL, error));
}

bool import_submit_merge(Store *store, const Plan *plan, const char *name, bool listed,
                         Entry *entry, Error *error) {
  entry_clear(entry);
  plan_describe(plan, entry);
  if (name) entry_set_name(entry, text_of(name));
  entry->listed = listed;
  return reuse_or_submit(store, entry, error);
}

bool import_submit_file(Store *store, int fd, const char *path, const char *name, bool listed,
                        Entry *entry, Error *error) {
  struct stat status;
  if (fstat(fd, &status) != 0) return FAIL_ERRNO(error, "cannot read it");
  if (S_ISDIR(status.st_mode)) return FAIL(error, ERROR_BAD_INPUT, "it is a directory");
  entry_clear(entry);
  if (!name) name = strcmp(path, "-") ? path_base_name(path) : "standard input";
  entry_set_name(entry, text_of(name));
  entry->listed = listed;
  identify_file(path, &status, entry);
  return reuse_or_submit(store, entry, error);
}

typedef struct {
  Catalog *catalog;
  TraceId id;
  ImportOptions options;
} Watch;

static bool report_progress(void *context, double done) {
  const Watch *watch = context;
  Error error = {0};
  catalog_set_progress(watch->catalog, watch->id, done, &error);
  return error.code != ERROR_CANCELLED &&
         (!watch->options.report || watch->options.report(watch->options.context, done));
}

static bool build(ImportSource source, const Conversion *conversion, size_t jobs, Error *error) {
  if (source.plan) return plan_carry_out(source.plan, conversion, jobs, error);
  Stream *stream = file_stream_open(source.fd, conversion->progress, error);
  return stream && convert(stream, conversion, error);
}

bool import_run(Store *store, Entry *entry, ImportSource source, ImportOptions options,
                Error *error) {
  Watch watch = {store_catalog(store), entry->id, options};
  Progress progress = {.report = report_progress, .context = &watch};
  const char *work = store_work_directory(store);
  Path output = path_format("%s/%s.db", work, entry->id.text);
  Conversion conversion = {entry->name, output.text, {work, DEFAULT_RUN_SIZE}, &progress, 0};
  bool ok = build(source, &conversion, options.jobs, error) &&
            entry_summarize(entry, output.text, error) &&
            (!options.strict || import_check_strict(entry, error)) &&
            store_publish(store, entry, output.text, error);
  if (!ok) unlink(output.text);
  if (error->code == ERROR_DAMAGED_STORE) error->code = ERROR_BAD_INPUT;  // a damaged backup
  return ok;
}

// False if the entry has no warning at `index`.
static bool describe_warning(const Entry *entry, size_t index, char *text, size_t size) {
  const char *message;
  json_int_t count;
  json_int_t offset;
  if (json_unpack(json_array_get(json_object_get(entry->summary, "warnings"), index),
                  "{s:s, s:I, s:I}", "message", &message, "count", &count, "first_offset",
                  &offset) != 0) {
    return false;
  }
  if (count == 1) {
    snprintf(text, size, "%s (at byte %lld)", message, offset);
  } else {
    snprintf(text, size, "%s (%lld times, first at byte %lld)", message, count, offset);
  }
  return true;
}

bool import_check_strict(const Entry *entry, Error *error) {
  char text[sizeof error->message];
  return !describe_warning(entry, 0, text, sizeof text) ||
         FAIL(error, ERROR_BAD_INPUT, "--strict forbids this repair: %s", text);
}

void import_log_warnings(const Entry *entry) {
  char text[512];
  for (size_t i = 0; describe_warning(entry, i, text, sizeof text); i++) {
    log_line("%s: warning: %s", entry->name, text);
  }
}
