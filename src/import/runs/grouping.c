#include "import/runs/grouping.h"

#include "base/progress.h"
#include "import/runs/partition.h"
#include "import/runs/rank_paths.h"
#include "import/runs/rank_reader.h"
#include "store/removal.h"
#include "store/sidecar.h"

// A run that some of the nearby files are in, or will be in.
typedef struct {
  TraceId id;
  size_t old_size;  // 0 for a new run
  bool is_kept;     // a group has taken its id
  bool has_changed;
  bool has_given_name;
} NearbyRun;

typedef struct {
  TraceId file;
  TraceId run;  // empty to leave a run
} FileMove;

typedef struct {
  const StorePaths *paths;
  Catalog *catalog;
  const Entry *arrival;
  Buffer files;  // RankFile
  Buffer runs;   // NearbyRun
  Buffer moves;  // FileMove; there is one for the arrival in any case
  Entry entry;   // scratch
} Regrouping;

static bool is_same_id(TraceId a, TraceId b) { return !strcmp(a.text, b.text); }

static NearbyRun *find_run(const Regrouping *regrouping, TraceId id) {
  NearbyRun *runs = BUFFER_ITEMS(NearbyRun, &regrouping->runs);
  for (size_t i = 0; i < BUFFER_COUNT(NearbyRun, &regrouping->runs); i++) {
    if (is_same_id(runs[i].id, id)) return &runs[i];
  }
  return NULL;
}

static NearbyRun *add_run(Regrouping *regrouping, TraceId id, Error *error) {
  NearbyRun run = {.id = id};
  bool ok = BUFFER_PUSH(&regrouping->runs, run) || FAIL_MEMORY(error);
  return ok ? BUFFER_LAST(NearbyRun, &regrouping->runs) : NULL;
}

static bool read_nearby(Regrouping *regrouping, Error *error) {
  const Entry *entry = regrouping->arrival;
  RankFile own = {entry->id, entry->run_id, entry->serial, entry->rank_info};
  if (!(BUFFER_PUSH(&regrouping->files, own) || FAIL_MEMORY(error)) ||
      !catalog_read_nearby_files(regrouping->catalog, entry, max_start_difference(&own.info),
                                 &regrouping->files, error)) {
    return false;
  }
  for (size_t i = 0; i < BUFFER_COUNT(RankFile, &regrouping->files); i++) {
    TraceId id = BUFFER_ITEMS(RankFile, &regrouping->files)[i].run_id;
    if (!*id.text) continue;
    NearbyRun *run = find_run(regrouping, id);
    if (!run && !(run = add_run(regrouping, id, error))) return false;
    run->old_size++;
  }
  return true;
}

// Returns the run of the group's oldest file that has one which no other group has taken, or NULL.
// A single file stays in a run only if its other files were deleted.
static NearbyRun *inherited_run(const Regrouping *regrouping, const RankFile *group, size_t size) {
  NearbyRun *inherited = NULL;
  int64_t oldest = INT64_MAX;
  for (size_t i = 0; i < size; i++) {
    NearbyRun *run = group[i].serial < oldest ? find_run(regrouping, group[i].run_id) : NULL;
    if (!run || run->is_kept || (size == 1 && run->old_size > 1)) continue;
    inherited = run;
    oldest = group[i].serial;
  }
  return inherited;
}

static bool plan_group(Regrouping *regrouping, const RankFile *group, size_t size, Error *error) {
  NearbyRun *run = inherited_run(regrouping, group, size);
  TraceId id = {""};
  if (!run && size > 1 &&
      !(trace_id_generate(&id, error) && (run = add_run(regrouping, id, error))))
    return false;
  if (run) {
    run->is_kept = true;
    id = run->id;
  }
  for (size_t i = 0; i < size; i++) {
    bool moves = !is_same_id(group[i].run_id, id);
    NearbyRun *left = moves ? find_run(regrouping, group[i].run_id) : NULL;
    if (left) left->has_changed = true;
    if (moves && run) run->has_changed = true;
    FileMove move = {group[i].id, id};
    if (moves || is_same_id(move.file, regrouping->arrival->id))
      BUFFER_PUSH(&regrouping->moves, move);
  }
  return buffer_check(&regrouping->moves, error);
}

static bool plan_moves(Regrouping *regrouping, Error *error) {
  RankFile *files = BUFFER_ITEMS(RankFile, &regrouping->files);
  Buffer sizes = {0};
  bool ok = partition_files(files, BUFFER_COUNT(RankFile, &regrouping->files), &sizes, error);
  for (size_t i = 0; ok && i < BUFFER_COUNT(size_t, &sizes); i++) {
    size_t size = BUFFER_ITEMS(size_t, &sizes)[i];
    ok = plan_group(regrouping, files, size, error);
    files += size;
  }
  buffer_free(&sizes);
  return ok;
}

static bool load_entry(Regrouping *regrouping, TraceId id, Error *error) {
  return catalog_find(regrouping->catalog, id.text, &regrouping->entry, error);
}

// Records each move in the file's sidecar, or else in the catalog.
static bool record_moves(Regrouping *regrouping, bool in_sidecars, Error *error) {
  Entry *entry = &regrouping->entry;
  for (size_t i = 0; i < BUFFER_COUNT(FileMove, &regrouping->moves); i++) {
    FileMove move = BUFFER_ITEMS(FileMove, &regrouping->moves)[i];
    if (!load_entry(regrouping, move.file, error)) return false;
    entry->run_id = move.run;
    if (is_same_id(move.file, regrouping->arrival->id)) {
      entry->rank_info = regrouping->arrival->rank_info;
      entry->needs_grouping = false;
    }
    if (in_sidecars ? !sidecar_write(regrouping->paths, entry, error)
                    : !catalog_set_grouping(regrouping->catalog, entry, error)) {
      return false;
    }
  }
  return true;
}

// Loads the run's entry, and replaces its name with the one that its files give it.
static bool load_and_name(Regrouping *regrouping, TraceId run, bool *differs, Error *error) {
  Entry *entry = &regrouping->entry;
  RunFileNames names;
  if (!load_entry(regrouping, run, error) ||
      !catalog_read_run_file_names(regrouping->catalog, run, &names, error)) {
    return false;
  }
  Path old = path_format("%s", entry->name);
  entry_set_name(entry, text_of(run_name(&names).text));
  *differs = strcmp(old.text, entry->name) != 0;
  return true;
}

static bool before_moves(Regrouping *regrouping, NearbyRun *run, Error *error) {
  if (!run->is_kept) return removal_remove_files(regrouping->paths, run->id, error);
  return !run->old_size || load_and_name(regrouping, run->id, &run->has_given_name, error);
}

static bool after_moves(Regrouping *regrouping, NearbyRun *run, Error *error) {
  Catalog *catalog = regrouping->catalog;
  Entry *entry = &regrouping->entry;
  entry_clear(entry);
  *entry = (Entry){.id = run->id, .listed = true, .path = {RUN_PATH}};
  if ((!run->old_size && !catalog_add(catalog, entry, NULL, error)) ||
      !catalog_refresh_run(catalog, run->id, error)) {
    return false;
  }
  bool is_renamed = false;
  return !run->is_kept || run->has_given_name ||
         (load_and_name(regrouping, run->id, &is_renamed, error) &&
          (!is_renamed || (catalog_set_naming(catalog, entry, error) &&
                           sidecar_write(regrouping->paths, entry, error))));
}

static bool for_changed_runs(Regrouping *regrouping,
                             bool (*step)(Regrouping *, NearbyRun *, Error *), Error *error) {
  for (size_t i = 0; i < BUFFER_COUNT(NearbyRun, &regrouping->runs); i++) {
    NearbyRun *run = BUFFER_ITEMS(NearbyRun, &regrouping->runs) + i;
    if (run->has_changed && !step(regrouping, run, error)) return false;
  }
  return true;
}

// The catalog changes all at once, and after the sidecars, so that a crash before it only
// makes the next daemon do this again. The caller holds the store's lock.
static bool regroup(Store *store, const Entry *arrival, Error *error) {
  Catalog *catalog = store_catalog(store);
  Regrouping regrouping = {store_paths(store), catalog, .arrival = arrival};
  bool ok = read_nearby(&regrouping, error) && plan_moves(&regrouping, error) &&
            record_moves(&regrouping, true, error) &&
            for_changed_runs(&regrouping, before_moves, error) && catalog_begin(catalog, error) &&
            catalog_end(catalog,
                        record_moves(&regrouping, false, error) &&
                            for_changed_runs(&regrouping, after_moves, error),
                        error);
  entry_clear(&regrouping.entry);
  BUFFERS_FREE(&regrouping.files, &regrouping.runs, &regrouping.moves);
  return ok;
}

// A trace that is evicted or damaged stays out of runs. Only a failure that may pass is reported.
static bool read_rank_info(Store *store, Entry *entry, Error *error) {
  Error problem = {0};
  return entry_is_rank(entry) || rank_info_read(store_paths(store), entry, &problem) ||
         (problem.code != ERROR_NO_MEMORY && problem.code != ERROR_SYSTEM) ||
         FAIL_WITH(error, &problem);
}

static bool group_locked(Store *store, Entry *entry, Error *error) {
  RankInfo info = entry->rank_info;
  TraceId id = entry->id;
  if (!catalog_find(store_catalog(store), id.text, entry, error)) return false;
  if (!entry->needs_grouping) return true;  // another thread was quicker
  entry->needs_grouping = false;
  entry->rank_info = info;
  return entry_is_rank(entry) ? regroup(store, entry, error)
                              : catalog_set_grouping(store_catalog(store), entry, error);
}

bool group_file(Store *store, Entry *entry, Error *error) {
  Error problem = {0};
  int lock = read_rank_info(store, entry, &problem) ? store_lock(store, &problem) : -1;
  bool ok = store_unlock(store, lock, lock >= 0 && group_locked(store, entry, &problem));
  return ok || problem.code == ERROR_NOT_FOUND ||
         FAIL(error, problem.code, "%.200s: cannot group it into a run yet: %s", entry->name,
              problem.message);
}

typedef struct {
  Store *store;
  double deadline;
  Error failure;  // the first; it does not keep the other files waiting
} Backlog;

static bool group_in_time(void *context, Entry *entry, Error *error) {
  (void)error;
  Backlog *backlog = context;
  group_file(backlog->store, entry, &backlog->failure);
  return monotonic_seconds() < backlog->deadline;
}

bool group_waiting_files(Store *store, double seconds, Error *error) {
  Backlog backlog = {store, .deadline = monotonic_seconds() + seconds};
  return catalog_visit_ungrouped(store_catalog(store), group_in_time, &backlog, error) &&
         (!error_occurred(&backlog.failure) || FAIL_WITH(error, &backlog.failure));
}
