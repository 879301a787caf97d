// Identifies the file that a trace was imported from, and tells whether it has changed since.
// Nothing here owns memory.
#ifndef TRACED_IMPORT_ORIGIN_H
#define TRACED_IMPORT_ORIGIN_H

#include <sys/stat.h>

#include "store/store.h"

// Sets the path and fingerprint of an entry for a regular file. The time of its modification
// becomes that of its recording, until the import finds a better one.
void origin_identify_file(const char *path, const struct stat *status, Entry *entry);

// Sets the fingerprint of an entry for an upload.
void origin_identify_upload(Entry *entry);

// Adds to the fingerprint the stamp of the symbols that the entry's import saw, or removes that
// part if `stamp` is 0.
void origin_set_symbols(Entry *entry, uint64_t stamp);

// Whether both entries are for the same version of an input.
bool origin_is_same_input(const Entry *a, const Entry *b);

// Whether importing `wanted` would give the trace that `earlier` has. If that looked for symbols,
// it must also have seen those that there are now.
bool origin_is_current(const Entry *earlier, const Entry *wanted);

// Opens the entry's upload, or else the file that it was imported from, if that is unchanged. The
// caller closes the descriptor. Returns -1 on failure, with ERROR_NOT_FOUND if there is neither.
int origin_open(const StorePaths *paths, const Entry *entry, Error *error);

// The size of the entry's upload or file; for a run, that of its files' traces or originals.
// Returns -1 if it is unknown or over `limit`.
int64_t origin_size(Store *store, const Entry *entry, int64_t limit);

// Whether origin_open succeeds.
bool origin_exists(const StorePaths *paths, const Entry *entry);

#endif
