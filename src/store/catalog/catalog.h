// The catalog: the SQLite database that lists a store's traces (sql/catalog.sql and its
// migrations). Any thread may call these functions. The owner calls catalog_close.
//
//     Entry entry = {0};
//     if (catalog_find(catalog, "latest", &entry, error)) puts(entry.name);
//     entry_clear(&entry);
#ifndef TRACED_STORE_CATALOG_CATALOG_H
#define TRACED_STORE_CATALOG_CATALOG_H

#include "store/catalog/entry.h"
#include "store/catalog/selector.h"

typedef struct Catalog Catalog;

// Sets `is_new` if the catalog had to be created. A new catalog is not committed until
// catalog_mark_complete, so an interrupted rebuild starts again.
Catalog *catalog_open(const char *path, bool *is_new, Error *error);

// Commits a new catalog, and orders the entries added since catalog_open by creation time.
bool catalog_mark_complete(Catalog *catalog, Error *error);

// Checks the whole file. A catalog that is missing, or was written by a newer traced, does not
// count as damaged.
bool catalog_is_damaged(const char *path);

// Makes the changes between these calls one transaction, and keeps other threads out meanwhile.
// catalog_end commits it if `ok`, and returns whether it did. Pairs do not nest.
bool catalog_begin(Catalog *catalog, Error *error);
bool catalog_end(Catalog *catalog, bool ok, Error *error);

// `importer` is the name of the work directory of the process that will import the entry, or NULL.
bool catalog_add(Catalog *catalog, const Entry *entry, const char *importer, Error *error);

// Replaces the contents of `entry`, or fails with ERROR_NOT_FOUND. `id` may also be "latest", or a
// label: name:X or tag:X, for the most recently recorded ready trace with that name or tag.
bool catalog_find(Catalog *catalog, const char *id, Entry *entry, Error *error);

// Like catalog_find, for the base of a comparison. A label passes over the ids in `compared`,
// which are joined by spaces, and over a run that holds one, a file that one holds, and a trace
// with the same contents, name and tags as one, such as a repeated job leaves.
// `compared` may be NULL.
bool catalog_find_base(Catalog *catalog, const char *id, const char *compared, Entry *entry,
                       Error *error);

// Whether `id` starts with "name:" or "tag:".
bool catalog_is_label(const char *id);

// Returns false to stop. The entry is cleared after the call; entry_move keeps it.
typedef bool (*EntryVisitor)(void *context, Entry *entry, Error *error);

typedef struct {
  const char *search;        // a substring of the name or a tag, or the whole id; may be NULL
  const Selector *selector;  // may be NULL
  int64_t before;            // only entries with a lower serial; 0 for all
  int64_t limit;             // 0 for all
  bool shows_runs;           // runs in place of their files, as with any selector that is not empty
  const char *run;           // only the files of this run, whatever the selector; may be NULL
} CatalogPage;

// Visits the listed entries that the selector chooses, whatever their state: the earliest recorded
// first, and equals in the order of submission. The visitor may use the catalog, and sees the
// entries as they were when the visit began. It never gets both a run and one of its files.
bool catalog_visit_selected(Catalog *catalog, const Selector *selector, EntryVisitor visit,
                            void *context, Error *error);

// Each other catalog_visit function visits entries newest first, until the visitor returns false.
// No lock is held meanwhile, so the visitor may use the catalog.
bool catalog_visit_listed(Catalog *catalog, CatalogPage page, EntryVisitor visit, void *context,
                          Error *error);
bool catalog_visit_path(Catalog *catalog, const char *path, EntryVisitor visit, void *context,
                        Error *error);
bool catalog_visit_all(Catalog *catalog, EntryVisitor visit, void *context, Error *error);
bool catalog_visit_sha256(Catalog *catalog, const Digest *sha256, EntryVisitor visit, void *context,
                          Error *error);
// Ready and failed entries that were submitted before `ms`, in Unix milliseconds. A run stands for
// its files, and is as old as the newest of them. An entry of unknown age is left out.
bool catalog_visit_older(Catalog *catalog, int64_t ms, EntryVisitor visit, void *context,
                         Error *error);
// Ready entries that are not listed.
bool catalog_visit_cache(Catalog *catalog, EntryVisitor visit, void *context, Error *error);
// Ready entries that have needs_grouping.
bool catalog_visit_ungrouped(Catalog *catalog, EntryVisitor visit, void *context, Error *error);
// Orphans: entries that are not ready, and that no process is importing.
bool catalog_visit_orphans(Catalog *catalog, EntryVisitor visit, void *context, Error *error);

// Visits the entries that have no time of recording, because an earlier release made them or their
// sidecar was lost. All that the visitor changes is one transaction, so no other thread may use the
// catalog meanwhile.
bool catalog_visit_undated(Catalog *catalog, EntryVisitor visit, void *context, Error *error);

typedef enum { PROCESS_EXITED, PROCESS_CRASHED, PROCESS_KILLED } ProcessEnd;

// Turns the unfinished entries of a process that has ended into queued orphans. A crash or kill is
// counted against those that it was importing at the time.
bool catalog_forget_importer(Catalog *catalog, const char *importer, ProcessEnd end, Error *error);

// The updates in this group fail with ERROR_CANCELLED if the entry has been removed. catalog_claim
// takes over an orphan, and also fails with that code if the entry is no longer an orphan.
bool catalog_claim(Catalog *catalog, TraceId id, const char *importer, Error *error);
bool catalog_set_progress(Catalog *catalog, TraceId id, double progress, Error *error);
bool catalog_set_queued(Catalog *catalog, TraceId id, Error *error);
bool catalog_set_ready(Catalog *catalog, const Entry *entry, Error *error);
bool catalog_set_failed(Catalog *catalog, TraceId id, const Error *cause, Error *error);
bool catalog_set_naming(Catalog *catalog, const Entry *entry, Error *error);
bool catalog_list_as_latest(Catalog *catalog, TraceId id, Error *error);

// A recipe says how to resume an import that is not an upload; see sql/catalog-2.sql. It is kept
// until the entry is ready. catalog_read_recipe appends it to `out`.
bool catalog_set_recipe(Catalog *catalog, TraceId id, Text recipe, Error *error);
bool catalog_read_recipe(Catalog *catalog, TraceId id, Buffer *out, Error *error);

// Removes a run together with its files.
bool catalog_remove(Catalog *catalog, TraceId id, Error *error);

// How many listed traces, other than runs, are in that state.
bool catalog_count(Catalog *catalog, TraceState state, int64_t *count, Error *error);

// A number that changes whenever a listing may have.
bool catalog_read_revision(Catalog *catalog, int64_t *revision, Error *error);

// The files that --watch has imported. `version` changes when the file does. Adding one gives its
// entry, `id`, needs_grouping, and an empty recipe unless it is ready. That is one change, so that
// no crash gets a file imported twice.
bool catalog_has_watched(Catalog *catalog, const char *path, const char *version, Error *error);
bool catalog_add_watched(Catalog *catalog, const char *path, const char *version, TraceId id,
                         Error *error);

// Accepts NULL.
void catalog_close(Catalog *catalog);

#endif
