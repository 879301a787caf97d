// The catalog's record of the store's files, which src/store/usage.h keeps. Nothing here owns
// memory.
#ifndef TRACED_STORE_CATALOG_STORED_FILES_H
#define TRACED_STORE_CATALOG_STORED_FILES_H

#include "store/catalog/catalog.h"

typedef struct {
  char name[32];  // within the store, such as "traces/ID.db"
  int64_t inode;  // 0 if there is no such file
  int64_t size;
  int64_t used_ns;
} StoredFile;

// Tells one state of the store's directories from another.
typedef struct {
  char text[160];
} DirectoryStamp;

// Records that a change to these files took the directories from `before` to `after`. Fails with
// ERROR_NOT_FOUND if the record is not that of `before`. With NULL instead, the files are all that
// there are. `files` holds StoredFile.
bool catalog_record_files(Catalog *catalog, const DirectoryStamp *before,
                          const DirectoryStamp *after, const Buffer *files, Error *error);

// Sets `*bytes` to the recorded size of all files, or to -1 if the record is not that of `stamp`.
bool catalog_read_usage(Catalog *catalog, const DirectoryStamp *stamp, int64_t *bytes,
                        Error *error);

// The file of a trace that can be made again: an import by path, a run, or a cached merge.
typedef struct {
  TraceId id;
  int64_t used_ns;  // it was last used then or later
} DerivedFile;

// Moves `file`, which starts zeroed, to the next in order of use. Returns false at the end.
bool catalog_next_derived(Catalog *catalog, DerivedFile *file, Error *error);

// A file with this time is passed over, until catalog_review_stranded.
enum { USED_STRANDED = -1 };

bool catalog_set_used(Catalog *catalog, TraceId id, int64_t used_ns, Error *error);
bool catalog_review_stranded(Catalog *catalog, Error *error);

#endif
