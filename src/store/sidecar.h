// The small JSON file beside a trace, with all that the catalog knows and the trace's own file does
// not say. Nothing here owns memory.
#ifndef TRACED_STORE_SIDECAR_H
#define TRACED_STORE_SIDECAR_H

#include "store/paths.h"

// Replaces it at once, and durably.
bool sidecar_write(const StorePaths *paths, const Entry *entry, Error *error);

// Clears and fills `entry`, which the caller clears again. After a failure it is named by its id.
bool sidecar_read(const StorePaths *paths, TraceId id, Entry *entry, Error *error);

#endif
