// Keeps a few traces open between requests, so that their indexes and caches are not built again.
// Any thread may use it. The owner calls trace_pool_destroy.
#ifndef TRACED_HTTP_TRACE_POOL_H
#define TRACED_HTTP_TRACE_POOL_H

#include "import/import.h"

typedef struct TracePool TracePool;

// Borrows the store.
TracePool *trace_pool_create(Store *store, Error *error);

// Returns an open trace for the caller's exclusive use. It cannot be evicted until it is given
// back.
Trace *trace_pool_take(TracePool *pool, Entry *entry, ImportOptions options, Error *error);

// Accepts NULL.
void trace_pool_give_back(TracePool *pool, TraceId id, Trace *trace);

// Closes the traces that have long been idle, and those whose files have been removed, which frees
// their disk space.
void trace_pool_sweep(TracePool *pool);

// Closes one trace, for its memory. Returns false if there is none.
bool trace_pool_drop_oldest(TracePool *pool);

// Accepts NULL.
void trace_pool_destroy(TracePool *pool);

#endif
