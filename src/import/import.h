// Brings a file or a merge into a store: first an entry, which is quick, then the import itself.
#ifndef TRACED_IMPORT_IMPORT_H
#define TRACED_IMPORT_IMPORT_H

#include "import/merge_plan.h"

// Fills `entry` for the open file `fd`, called `path` ("-" for standard input). If the file has
// not changed since an earlier import, the entry is that one's and is ready. Otherwise it is new
// and queued.
bool import_submit_file(Store *store, int fd, const char *path, Naming naming, bool listed,
                        Entry *entry, Error *error);

// The same for a merge.
bool import_submit_merge(Store *store, const MergePlan *plan, Naming naming, bool listed,
                         Entry *entry, Error *error);

// The same for an upload, which is always new and has a name. `file` is complete and lies in the
// store's work directory; on success it has been moved.
bool import_submit_upload(Store *store, const char *file, const Digest *sha256, Naming naming,
                          Entry *entry, Error *error);

// What is imported: the merge if there is a plan, else the open file.
typedef struct {
  int fd;
  const MergePlan *plan;
} ImportSource;

typedef struct {
  bool strict;  // any warning is a failure
  size_t jobs;  // how many files of a merge are converted at once
  // Told the share done, now and then; returns false to cancel. May be NULL.
  bool (*report)(void *context, double done);
  void *context;
} ImportOptions;

// Imports a queued entry and makes it ready, or makes a ready one's file anew. Removing the entry
// cancels it. After a failure no file is left, and the caller removes a queued entry or marks it as
// failed.
bool import_run(Store *store, Entry *entry, ImportSource source, ImportOptions options,
                Error *error);

// The same, from the entry's upload or the file that it was first imported from.
bool import_from_origin(Store *store, Entry *entry, ImportOptions options, Error *error);

// Like store_open_trace, but a trace whose file was evicted or lost is first rebuilt.
Trace *import_open_trace(Store *store, Entry *entry, ImportOptions options, Error *error);

// Adds the stored trace of that id to a merge, opening it so.
bool import_add_to_plan(Store *store, const char *id, ImportOptions options, MergePlan *plan,
                        Error *error);

// Fails if the ready entry has any warning.
bool import_check_strict(const Entry *entry, Error *error);

// Logs each warning of a ready entry.
void import_log_warnings(const Entry *entry);

#endif
