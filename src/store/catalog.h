// The rows of sql/catalog.sql. Any thread may call these. The owner calls catalog_close.
// Functions that fill an Entry clear it first, and fail with ERROR_NOT_FOUND if there is none.
#ifndef TRACED_STORE_CATALOG_H
#define TRACED_STORE_CATALOG_H

#include "store/entry.h"

typedef struct Catalog Catalog;

// `is_new` says that it had to be created. It counts as new until catalog_mark_complete,
// which orders the entries added meanwhile by their age.
Catalog *catalog_open(const char *path, bool *is_new, Error *error);
bool catalog_mark_complete(Catalog *catalog, Error *error);

// `importer` names the work directory of the process that will import it, or is NULL.
bool catalog_add(Catalog *catalog, const Entry *entry, const char *importer, Error *error);

// `id` may be "latest".
bool catalog_find(Catalog *catalog, const char *id, Entry *entry, Error *error);

typedef bool (*EntryVisitor)(void *context, Entry *entry, Error *error);

typedef struct {
  const char *search;  // part of the name or id, or NULL
  int64_t before;      // only serials below this one, or 0
  int64_t limit;       // 0 for all
} CatalogPage;

// These visit entries, newest first, until the visitor fails. It may use the catalog.
bool catalog_visit_listed(Catalog *catalog, CatalogPage page, EntryVisitor visit, void *context,
                          Error *error);
bool catalog_visit_path(Catalog *catalog, const char *path, EntryVisitor visit, void *context,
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
bool catalog_set_name(Catalog *catalog, const Entry *entry, Error *error);
bool catalog_set_listed(Catalog *catalog, const Entry *entry, Error *error);

bool catalog_remove(Catalog *catalog, TraceId id, Error *error);

// Accepts NULL.
void catalog_close(Catalog *catalog);

#endif
