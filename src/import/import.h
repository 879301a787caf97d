// Imports a file, an upload or a merge into a store, in two steps. Submitting adds a catalog entry
// and is quick; import_run does the work. The caller owns the Entry, and calls entry_clear.
//
//     Entry entry = {0};
//     bool ok = import_submit_file(store, fd, path, (Naming){0}, true, &entry, error) &&
//               (entry.state == STATE_READY ||
//                import_run(store, &entry, (ImportSource){fd, NULL}, options, error));
#ifndef TRACED_IMPORT_IMPORT_H
#define TRACED_IMPORT_IMPORT_H

#include "import/merge_plan.h"

// Fills `entry` for the open file `fd`, whose name is `path` ("-" for standard input). If the file
// has not changed since an earlier import, the entry is that import's, and is ready. Otherwise the
// entry is new and queued.
bool import_submit_file(Store *store, int fd, const char *path, Naming naming, bool listed,
                        Entry *entry, Error *error);

// Like import_submit_file, for a merge. `binaries` is NULL, or for a plan that symbolizes, a file
// as for import_submit_upload. It counts as the upload until the trace is ready.
bool import_submit_merge(Store *store, const MergePlan *plan, const char *binaries, Naming naming,
                         bool listed, Entry *entry, Error *error);

// Queues an upload, which always gets a new entry. `naming` must have a name. `file` is a complete
// file in the store's work directory, and is moved into the store on success.
bool import_submit_upload(Store *store, const char *file, const Digest *sha256, Naming naming,
                          Entry *entry, Error *error);

// What to import: the merge if `plan` is set, else the open file `fd`.
typedef struct {
  int fd;
  const MergePlan *plan;
} ImportSource;

typedef struct {
  bool strict;  // any warning is a failure
  size_t jobs;  // how many files of a merge are converted at once
  // Called periodically with the fraction done; returns false to cancel. May be NULL.
  bool (*report)(void *context, double done);
  void *context;
  // Has another thread call import_rebuild, and waits for it. NULL rebuilds on the caller's.
  bool (*rebuild)(void *context, const Entry *entry, Error *error);
} ImportOptions;

// Imports a queued entry and makes it ready, or rebuilds a ready entry's trace file. Removing the
// entry cancels the import. A failure leaves no file behind; the caller then removes a queued entry
// or marks it as failed.
bool import_run(Store *store, Entry *entry, ImportSource source, ImportOptions options,
                Error *error);

// Like import_run, reading the entry's upload or the file that it was first imported from. For a
// run, it merges the files that the run has now.
bool import_from_origin(Store *store, Entry *entry, ImportOptions options, Error *error);

// Rebuilds a ready entry's trace file, unless it is there and current. If another thread is doing
// so, this waits for that. Fails with ERROR_NOT_FOUND if the trace is deleted.
bool import_rebuild(Store *store, Entry *entry, ImportOptions options, Error *error);

// Like store_open_trace, but a trace whose file was evicted or lost is first rebuilt. So is the
// merge of a run whose files have changed.
Trace *import_open_trace(Store *store, Entry *entry, ImportOptions options, Error *error);

// Adds the stored trace with that id to a merge, rebuilding its file first if need be.
bool import_add_to_plan(Store *store, const char *id, ImportOptions options, MergePlan *plan,
                        Error *error);

// Like import_add_to_plan, for an empty plan that is to give that trace symbols.
bool import_plan_symbolizing(Store *store, const char *id, ImportOptions options, MergePlan *plan,
                             Error *error);

// Fails if the ready entry has any warning.
bool import_check_strict(const Entry *entry, Error *error);

// Logs each warning of a ready entry, and the modules whose lack of symbols matters.
void import_log_warnings(const Entry *entry);

#endif
