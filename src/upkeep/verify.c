#include "upkeep/verify.h"

#include <unistd.h>

#include "import/origin.h"
#include "store/sidecar.h"

const char *verdict_name(Verdict verdict) {
  static const char *const NAMES[] = {"ok",       "unfinished", "evicted",
                                      "repaired", "newer",      "damaged"};
  return NAMES[verdict];
}

// Files stored by releases that recorded no digest have an empty `expected`, and pass.
static bool verify_digest(Path file, const Digest *expected,
                          bool (*digest_file)(const char *, Digest *, Error *), const char *what,
                          Error *problem) {
  Digest digest;
  return !*expected->text ||
         (digest_file(file.text, &digest, problem) &&
          (digests_equal(&digest, expected) ||
           FAIL(problem, ERROR_DAMAGED_STORE, "%s has changed since it was stored", what)));
}

static bool verify_file(const StorePaths *paths, const Entry *entry, Error *problem) {
  Path file = store_trace_path(paths, entry->id);
  Trace *trace = trace_open(file.text, problem);
  bool ok = trace &&
            verify_digest(file, &entry->checksum, checksum_of_file, "the trace's file", problem) &&
            trace_verify(trace, problem);
  trace_close(trace);
  return ok;
}

static Verdict verify_sidecar(Store *store, Entry *entry, Verdict verdict, Error *problem) {
  Entry from_sidecar = {0};
  bool is_intact = sidecar_read(store_paths(store), entry->id, &from_sidecar, problem);
  entry_clear(&from_sidecar);
  if (is_intact) return verdict;
  return store_rename(store, entry, (Naming){0}, NULL, &(Error){0}) ? VERDICT_REPAIRED
                                                                    : VERDICT_DAMAGED;
}

static Verdict verify_eviction(Store *store, Entry *entry, Error *problem) {
  // The files of a run are verified in their own right.
  if (entry_is_run(entry)) return verify_sidecar(store, entry, VERDICT_EVICTED, problem);
  Error cause = {0};
  int fd = origin_open(store_paths(store), entry, &cause);
  if (fd < 0) {
    error_set(problem, cause.code, "it was evicted, and cannot be rebuilt: %s", cause.message);
    return VERDICT_DAMAGED;
  }
  close(fd);
  return verify_sidecar(store, entry, VERDICT_EVICTED, problem);
}

static Verdict rebuild(Store *store, Entry *entry, ImportOptions options, Error *problem) {
  Error cause = {0};
  if (import_from_origin(store, entry, options, &cause)) return VERDICT_REPAIRED;
  Error damage = *problem;
  *problem = (Error){0};
  error_set(problem, damage.code, "%s; and %s", damage.message, cause.message);
  return VERDICT_DAMAGED;
}

Verdict verify_trace(Store *store, Entry *entry, const ImportOptions *repair, Error *problem) {
  const StorePaths *paths = store_paths(store);
  if (!verify_digest(store_upload_path(paths, entry->id), &entry->sha256, sha256_of_file,
                     "the upload", problem)) {
    return VERDICT_DAMAGED;
  }
  if (store_has_evicted(store, entry)) return verify_eviction(store, entry, problem);
  // A file that would not open when the catalog was rebuilt counts as a failed import.
  bool has_file = file_exists(store_trace_path(paths, entry->id).text);
  if (entry->state != STATE_READY && (entry->state != STATE_FAILED || !has_file)) {
    *problem = entry->failure;
    return problem->code == ERROR_DAMAGED_STORE ? VERDICT_DAMAGED : VERDICT_UNFINISHED;
  }
  if (verify_file(paths, entry, problem) && entry->state == STATE_READY) {
    return verify_sidecar(store, entry, VERDICT_OK, problem);
  }
  if (!error_occurred(problem)) {  // the file was restored, or this release can read it
    *problem = entry->failure;
    Error ignored = {0};
    bool is_restored = entry_summarize(entry, store_trace_path(paths, entry->id).text, &ignored) &&
                       catalog_set_ready(store_catalog(store), entry, &ignored);
    return is_restored ? VERDICT_REPAIRED : VERDICT_DAMAGED;
  }
  if (problem->code == ERROR_BAD_INPUT) return VERDICT_NEWER;
  return repair ? rebuild(store, entry, *repair, problem) : VERDICT_DAMAGED;
}
