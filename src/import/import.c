#include "import/import.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/log.h"
#include "import/claims.h"
#include "import/origin.h"
#include "input/file_stream.h"
#include "input/json/scan.h"
#include "input/json/small_json.h"
#include "store/catalog/runs.h"
#include "store/dedup.h"
#include "store/tracefile/stated_time.h"

typedef struct {
  Store *store;
  Entry *wanted;
} Lookup;

static bool is_usable(Store *store, const Entry *entry) {
  Trace *trace = store_open_trace(store, entry, &(Error){0});
  trace_close(trace);
  return trace || store_has_evicted(store, entry);
}

// Reuses an earlier import of the same file. Removes failed imports of it, and outdated cache
// entries.
static bool consider_earlier(void *context, Entry *earlier, Error *error) {
  const Lookup *lookup = context;
  Entry *wanted = lookup->wanted;
  if (earlier->state == STATE_FAILED) return store_remove(lookup->store, earlier->id, error);
  if (earlier->state != STATE_READY || wanted->state == STATE_READY) return true;
  if (!origin_is_current(earlier, wanted) || !is_usable(lookup->store, earlier)) {
    return earlier->listed || store_remove(lookup->store, earlier->id, error);
  }
  entry_move(wanted, earlier);
  return true;
}

static bool evict_if_useless(void *store, Entry *cached, Error *error) {
  enum { DAY_SECONDS = 24 * 60 * 60 };
  // A file's cache entry is useless once the file is gone. Merges and piped input have no such
  // file, so they expire after a day. (A command removes its own piped input, unless it is killed.)
  bool is_useless = *cached->path.text == '/'
                        ? !file_exists(cached->path.text)
                        : cached->created_ms / 1000 < time(NULL) - DAY_SECONDS;
  return !is_useless || store_remove(store, cached->id, error);
}

static bool reuse_or_submit(Store *store, Entry *entry, Error *error) {
  Path path = entry->path;
  if (*path.text && !catalog_visit_path(store_catalog(store), path.text, consider_earlier,
                                        &(Lookup){store, entry}, error)) {
    return false;
  }
  return entry->state == STATE_READY ||
         (catalog_visit_cache(store_catalog(store), evict_if_useless, store, error) &&
          store_submit(store, entry, NULL, error));
}

static void name_entry(Entry *entry, Naming naming, bool listed) {
  if (naming.name) entry_set_name(entry, text_of(naming.name));
  if (naming.tags) entry->tags = *naming.tags;
  if (naming.recorded_ms) entry->recorded_ms = *naming.recorded_ms;
  entry->recorded_is_given = naming.recorded_ms != NULL;
  entry->listed = listed;
}

bool import_submit_merge(Store *store, const MergePlan *plan, const char *binaries, Naming naming,
                         bool listed, Entry *entry, Error *error) {
  entry_clear(entry);
  merge_plan_describe(plan, entry);
  name_entry(entry, naming, listed);
  return binaries ? store_submit(store, entry, binaries, error)
                  : reuse_or_submit(store, entry, error);
}

bool import_submit_file(Store *store, int fd, const char *path, Naming naming, bool listed,
                        Entry *entry, Error *error) {
  struct stat status;
  if (fstat(fd, &status) != 0) return FAIL_ERRNO(error, "cannot read it");
  if (S_ISDIR(status.st_mode)) return FAIL(error, ERROR_BAD_INPUT, "it is a directory");
  entry_clear(entry);
  entry_set_name(entry, text_of(strcmp(path, "-") ? path_base_name(path) : "standard input"));
  origin_identify_file(path, &status, entry);
  name_entry(entry, naming, listed);
  return reuse_or_submit(store, entry, error);
}

bool import_submit_upload(Store *store, const char *file, const Digest *sha256, Naming naming,
                          Entry *entry, Error *error) {
  entry_clear(entry);
  name_entry(entry, naming, true);
  entry->sha256 = *sha256;
  return store_submit(store, entry, file, error);
}

typedef struct {
  Catalog *catalog;  // NULL during a rebuild from a file, which shows no progress
  TraceId id;
  ImportOptions options;
} Reporter;

static bool report_progress(void *context, double done) {
  const Reporter *reporter = context;
  Error error = {0};
  if (reporter->catalog) catalog_set_progress(reporter->catalog, reporter->id, done, &error);
  return error.code != ERROR_CANCELLED &&
         (!reporter->options.report || reporter->options.report(reporter->options.context, done));
}

static bool build(ImportSource source, Conversion conversion, size_t jobs, Entry *entry,
                  Error *error) {
  _Atomic uint64_t stamp = 0;
  conversion.symbols_stamp = &stamp;
  Budget budget;
  budget_begin(&budget, BUDGET_IMPORT);
  budget_admit(conversion.progress);
  Stream *stream = source.plan ? NULL : file_stream_open(source.fd, conversion.progress, error);
  bool ok = source.plan ? merge_plan_run(source.plan, &conversion, jobs, &entry->recorded_ms, error)
                        : stream && convert(stream, &conversion, error);
  origin_set_symbols(entry, stamp);
  return budget_end(&budget, error) && ok;
}

static bool reuse_duplicate(Store *store, Entry *entry, const char *output) {
  if (!*entry->sha256.text) return false;
  origin_identify_upload(entry);
  dedup_upload(store, entry);
  return dedup_trace(store, entry, origin_is_current, output);
}

bool import_run(Store *store, Entry *entry, ImportSource source, ImportOptions options,
                Error *error) {
  bool shows_progress = entry->state != STATE_READY || entry_is_run(entry);
  Reporter reporter = {shows_progress ? store_catalog(store) : NULL, entry->id, options};
  Progress progress = {.report = report_progress, .context = &reporter};
  Path output = store_temporary_path(store_paths(store));
  SortSpace space = {store_work_directory(store), DEFAULT_RUN_SIZE};
  Conversion conversion = {entry->name, output.text, space, &progress,
                           .is_upload = *entry->sha256.text};
  bool ok = (reuse_duplicate(store, entry, output.text) ||
             build(source, conversion, options.jobs, entry, error)) &&
            (source.plan || stated_time_read(output.text, &entry->recorded_ms, error)) &&
            entry_summarize(entry, output.text, error) &&
            (!options.strict || import_check_strict(entry, error)) &&
            store_publish(store, entry, output.text, error);
  unlink(output.text);  // rename does nothing if both paths are links to one file
  if (ok && source.plan && source.plan->symbolizes) {
    unlink(store_upload_path(store_paths(store), entry->id).text);  // no original to rebuild from
  }
  if (error->code == ERROR_DAMAGED_STORE) error->code = ERROR_BAD_INPUT;  // a damaged backup
  return ok;
}

// Opening a run opens its files, which may have to be rebuilt. None of them is a run.
// NOLINTBEGIN(misc-no-recursion)

static bool add_run_file(Store *store, TraceId id, ImportOptions options, MergePlan *plan,
                         Error *error) {
  Error cause = {0};
  if (import_add_to_plan(store, id.text, options, plan, &cause)) return true;
  Entry file = {0};
  Error lookup = {0};
  if (store_find_settled(store, id, &file, &lookup)) {
    error_set(error, cause.code, "%.200s (%s): %s", file.name, id.text, cause.message);
  } else if (lookup.code != ERROR_CANCELLED) {  // one that was just deleted is left out
    error_set(error, lookup.code, "%s", lookup.message);
  }
  entry_clear(&file);
  return !error_occurred(error);
}

// The files are read after the entry, so the merge is never older than the version that it claims.
static bool merge_run(Store *store, Entry *run, ImportOptions options, Error *error) {
  Buffer files = {0};
  MergePlan plan = {0};
  snprintf(run->fingerprint, sizeof run->fingerprint, "%lld", (long long)run->run_version);
  bool ok = catalog_read_run_files(store_catalog(store), run->id, &files, error);
  for (size_t i = 0; ok && i < BUFFER_COUNT(RankFile, &files); i++) {
    ok = add_run_file(store, BUFFER_ITEMS(RankFile, &files)[i].id, options, &plan, error);
  }
  ok = ok && import_run(store, run, (ImportSource){-1, &plan}, options, error);
  merge_plan_free(&plan);
  buffer_free(&files);
  return ok;
}

bool import_from_origin(Store *store, Entry *entry, ImportOptions options, Error *error) {
  if (entry_is_run(entry)) return merge_run(store, entry, options, error);
  int fd = origin_open(store_paths(store), entry, error);
  if (fd < 0) return false;
  bool ok = import_run(store, entry, (ImportSource){fd, NULL}, options, error);
  close(fd);
  return ok;
}

// A trace also lacks its file while it is being deleted. This waits for such a deletion to end, and
// then fails with ERROR_NOT_FOUND.
static bool find_unless_deleted(Store *store, TraceId id, Entry *entry, Error *error) {
  Error lookup = {0};
  return store_find_settled(store, id, entry, &lookup) ||
         FAIL(error, lookup.code == ERROR_CANCELLED ? ERROR_NOT_FOUND : lookup.code, "%s",
              lookup.message);
}

// A merge that is as new as the request will do. Otherwise each waiting request would merge a run
// again for as long as its files keep arriving.
static bool has_file_since(Store *store, Entry *entry, int64_t wanted_version) {
  int64_t version = entry->run_version;
  entry->run_version = wanted_version;
  if (!entry_is_outdated(entry) &&
      file_exists(store_trace_path(store_paths(store), entry->id).text))
    return true;
  entry->run_version = version;
  return false;
}

bool import_rebuild(Store *store, Entry *entry, ImportOptions options, Error *error) {
  TraceId id = entry->id;
  int64_t wanted_version = entry->run_version;
  options.strict = false;  // the trace was accepted when it was first imported
  Claim claim;
  if (!claim_take(&claim, id, &(Progress){.report = options.report, .context = options.context},
                  error)) {
    return false;
  }
  Error cause = {0};
  bool ok = find_unless_deleted(store, id, entry, error) &&
            (has_file_since(store, entry, wanted_version) ||
             import_from_origin(store, entry, options, &cause));
  claim_release(&claim);
  if (!error_occurred(&cause) || !find_unless_deleted(store, id, entry, error)) return ok;
  if (entry_is_run(entry))
    return FAIL(error, cause.code, "cannot merge the run: %s", cause.message);
  return FAIL(error, cause.code,
              "the trace's file was evicted or removed, and cannot be rebuilt: %s", cause.message);
}

static bool await_rebuild(Store *store, Entry *entry, ImportOptions options, Error *error) {
  int64_t wanted_version = entry->run_version;
  bool ok = options.rebuild(options.context, entry, error) &&
            find_unless_deleted(store, entry->id, entry, error);
  if (ok) has_file_since(store, entry, wanted_version);
  return ok;
}

Trace *import_open_trace(Store *store, Entry *entry, ImportOptions options, Error *error) {
  enum { MAX_REBUILDS = 3 };  // it may be evicted again before it is held
  for (int rebuilds = 0;; rebuilds++) {
    Error problem = {0};
    Trace *trace = store_open_trace(store, entry, &problem);
    if (trace) return trace;
    if (problem.code != ERROR_NOT_FOUND || rebuilds == MAX_REBUILDS) {
      error_set(error, problem.code, "%s", problem.message);
      return NULL;
    }
    if (!(options.rebuild ? await_rebuild : import_rebuild)(store, entry, options, error))
      return NULL;
  }
}

bool import_add_to_plan(Store *store, const char *id, ImportOptions options, MergePlan *plan,
                        Error *error) {
  Entry entry = {0};
  Trace *trace = catalog_find(store_catalog(store), id, &entry, error)
                     ? import_open_trace(store, &entry, options, error)
                     : NULL;
  bool ok = trace && merge_plan_add_stored(plan, store, &entry, trace, error);
  trace_close(trace);
  entry_clear(&entry);
  return ok;
}

// NOLINTEND(misc-no-recursion)

bool import_plan_symbolizing(Store *store, const char *id, ImportOptions options, MergePlan *plan,
                             Error *error) {
  Entry entry = {0};
  bool ok = catalog_find(store_catalog(store), id, &entry, error) &&
            import_add_to_plan(store, entry.id.text, options, plan, error);
  if (ok) merge_plan_symbolize(plan, &entry);
  entry_clear(&entry);
  return ok;
}

static JsonItems warnings_of(const Entry *entry) {
  return json_items(small_json_get_array(buffer_text(&entry->summary), "warnings"));
}

// Returns false if there are no more. It allocates nothing, so that a lack of memory cannot make
// --strict overlook a repair.
static bool describe_next_warning(JsonItems *warnings, char *text, size_t size) {
  if (!json_next_item(warnings)) return false;
  Text message = small_json_string(small_json_get(warnings->value, "message"), text, size);
  if (!message.data) return false;
  long long count = small_json_get_integer(warnings->value, "count");
  long long offset = small_json_get_integer(warnings->value, "first_offset");
  char *end = text + message.size;
  if (count == 1) {
    snprintf(end, size - message.size, " (at byte %lld)", offset);
  } else {
    snprintf(end, size - message.size, " (%lld times, first at byte %lld)", count, offset);
  }
  return true;
}

bool import_check_strict(const Entry *entry, Error *error) {
  char text[sizeof error->message];
  JsonItems warnings = warnings_of(entry);
  return !describe_next_warning(&warnings, text, sizeof text) ||
         FAIL(error, ERROR_BAD_INPUT, "--strict forbids this repair: %s", text);
}

static double share_of(Text module, const char *key) {
  Text number = small_json_get(module, key);
  return number.data ? strtod(number.data, NULL) : 0;
}

static void log_missing_symbols(const Entry *entry) {
  enum { MAX_MODULES = 5 };
  const double min_share = 0.01;
  int count = 0;
  JsonItems modules =
      json_items(small_json_get_array(buffer_text(&entry->summary), "missing_symbols"));
  while (count < MAX_MODULES && json_next_item(&modules)) {
    double self = share_of(modules.value, "self_share");
    double total = share_of(modules.value, "total_share");
    char file[256];
    char metric[64];
    if (total < min_share ||
        !small_json_string(small_json_get(modules.value, "file"), file, sizeof file).data ||
        !small_json_string(small_json_get(modules.value, "metric"), metric, sizeof metric).data) {
      continue;
    }
    log_line("%s: no symbols for %.1f%% of %s (%.1f%% with callees) in %s%s", entry->name,
             100 * self, metric, 100 * total, file,
             count++ ? "" : "; --symbols DIR or `traced symbolize` adds them");
  }
}

void import_log_warnings(const Entry *entry) {
  char text[512];
  JsonItems warnings = warnings_of(entry);
  while (describe_next_warning(&warnings, text, sizeof text)) {
    log_line("%s: warning: %s", entry->name, text);
  }
  log_missing_symbols(entry);
}
