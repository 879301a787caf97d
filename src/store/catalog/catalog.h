// The rows of sql/catalog.sql. Any thread may call these. The owner calls catalog_close.
// Functions that fill an Entry clear it first, and fail with ERROR_NOT_FOUND if there is none.
#ifndef TRACED_STORE_CATALOG_CATALOG_H
#define TRACED_STORE_CATALOG_CATALOG_H

#include "store/catalog/entry.h"

typedef struct Catalog Catalog;

// `is_new` says that it had to be created. It counts as new until catalog_mark_complete,
// which orders the entries added meanwhile by their age.
Catalog *catalog_open(const char *path, bool *is_new, Error *error);
bool catalog_mark_complete(Catalog *catalog, Error *error);

// Reads all of it. A catalog that is missing, or a newer traced's, is not damaged.
bool catalog_is_damaged(const char *path);

// `importer` names the work directory of the process that will import it, or is NULL.
bool catalog_add(Catalog *catalog, const Entry *entry, const char *importer, Error *error);

// `id` may be "latest".
bool catalog_find(Catalog *catalog, const char *id, Entry *entry, Error *error);

typedef bool (*EntryVisitor)(void *context, Entry *entry, Error *error);

typedef struct {
  const char *search;  // part of the name or a tag, or the id; or NULL
  const Tags *tags;    // that each must have, or NULL
  int64_t before;      // only serials below this one, or 0
  int64_t limit;       // 0 for all
} CatalogPage;

// These visit entries, newest first, until the visitor fails. It may use the catalog.
bool catalog_visit_listed(Catalog *catalog, CatalogPage page, EntryVisitor visit, void *context,
                          Error *error);
bool catalog_visit_path(Catalog *catalog, const char *path, EntryVisitor visit, void *context,
                        Error *error);
// The ready ones that were imported by path or are cached merges.
bool catalog_visit_derived(Catalog *catalog, EntryVisitor visit, void *context, Error *error);
bool catalog_visit_all(Catalog *catalog, EntryVisitor visit, void *context, Error *error);
bool catalog_visit_sha256(Catalog *catalog, const Digest *sha256, EntryVisitor visit, void *context,
                          Error *error);
// The ready and the failed ones that were submitted before that time.
bool catalog_visit_older(Catalog *catalog, int64_t ms, EntryVisitor visit, void *context,
                         Error *error);
bool catalog_visit_cache(Catalog *catalog, EntryVisitor visit, void *context, Error *error);
// Those that are not ready, and that no process is importing.
bool catalog_visit_orphans(Catalog *catalog, EntryVisitor visit, void *context, Error *error);

// Makes orphans of the unfinished entries of a process that is gone.
bool catalog_forget_importer(Catalog *catalog, const char *importer, Error *error);

// These fail with ERROR_CANCELLED if the entry has been removed.
bool catalog_claim(Catalog *catalog, TraceId id, const char *importer, Error *error);
bool catalog_set_progress(Catalog *catalog, TraceId id, double progress, Error *error);
bool catalog_set_ready(Catalog *catalog, const Entry *entry, Error *error);
bool catalog_set_failed(Catalog *catalog, TraceId id, const Error *cause, Error *error);
bool catalog_set_naming(Catalog *catalog, const Entry *entry, Error *error);
bool catalog_list_as_latest(Catalog *catalog, TraceId id, Error *error);

// A recipe lasts until its entry is ready. Reading appends it to `out`.
bool catalog_set_recipe(Catalog *catalog, TraceId id, Text recipe, Error *error);
bool catalog_read_recipe(Catalog *catalog, TraceId id, Buffer *out, Error *error);

bool catalog_remove(Catalog *catalog, TraceId id, Error *error);

// How many listed traces are in that state.
bool catalog_count(Catalog *catalog, TraceState state, int64_t *count, Error *error);

// What --watch has taken in. `version` tells one content of the file from another.
bool catalog_has_watched(Catalog *catalog, const char *path, const char *version, Error *error);
bool catalog_add_watched(Catalog *catalog, const char *path, const char *version, Error *error);

// Accepts NULL.
void catalog_close(Catalog *catalog);

#endif
