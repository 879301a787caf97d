// A trace's sidecar: the small JSON file beside it that holds what the catalog knows and the trace
// file does not, so that a lost catalog can be rebuilt. Nothing here owns memory.
#ifndef TRACED_STORE_SIDECAR_H
#define TRACED_STORE_SIDECAR_H

#include "store/paths.h"

// Replaces the sidecar atomically, and syncs it to disk.
bool sidecar_write(const StorePaths *paths, const Entry *entry, Error *error);

// Replaces the contents of `entry`, which the caller clears afterwards. If the sidecar is missing
// or damaged, this fails but still fills the entry, with the id as its name.
bool sidecar_read(const StorePaths *paths, TraceId id, Entry *entry, Error *error);

#endif
