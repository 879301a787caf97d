// Deletes published traces, and frees the space of rows that no trace names. Nothing here owns
// memory.
#ifndef TRACED_FLEET_REMOVAL_H
#define TRACED_FLEET_REMOVAL_H

#include "fleet/record.h"

// Deletes the traces under all their ids, and runs with their files. Nobody sees them from then on.
// Their rows are purged on this server only. `all_ids` may be NULL, or receives each TraceId of the
// traces.
bool fleet_delete(ClickHouse *server, const TraceId *ids, size_t count, Buffer *all_ids,
                  Error *error);

// Has this server, but no other shard, drop the rows of deleted traces, and those of uploads that
// were replaced or cut short before yesterday. It does so in the background. `count` receives the
// number of uploads.
bool fleet_purge(ClickHouse *server, size_t *count, Error *error);

#endif
