#include "http/trace_pool.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_IDLE = 4, MAX_IDLE_SECONDS = 300, MAX_IDLE_SECONDS_OF_COPY = 3 };

typedef struct {
  TraceId id;
  Trace *trace;  // NULL in a free slot
  double since;  // in monotonic_seconds()
} Idle;

struct TracePool {
  Store *store;
  pthread_mutex_t lock;
  Idle idle[MAX_IDLE];  // the most recently used first
};

TracePool *trace_pool_create(Store *store, Error *error) {
  TracePool *pool = allocate(sizeof *pool, error);
  if (pool) *pool = (TracePool){.store = store, .lock = PTHREAD_MUTEX_INITIALIZER};
  return pool;
}

Trace *trace_pool_take(TracePool *pool, Entry *entry, ImportOptions options, Error *error) {
  Trace *trace = NULL;
  pthread_mutex_lock(&pool->lock);
  for (Idle *idle = pool->idle; !trace && idle < pool->idle + MAX_IDLE; idle++) {
    if (strcmp(idle->id.text, entry->id.text) != 0) continue;
    trace = idle->trace;
    idle->trace = NULL;
  }
  pthread_mutex_unlock(&pool->lock);
  if (trace && !entry_is_outdated(entry) && trace_hold(trace, &(Error){0})) return trace;
  trace_close(trace);
  return import_open_trace(pool->store, entry, options, error);
}

void trace_pool_give_back(TracePool *pool, TraceId id, Trace *trace) {
  if (trace) trace_release(trace);
  Idle moving = {id, trace, monotonic_seconds()};
  pthread_mutex_lock(&pool->lock);
  for (Idle *idle = pool->idle; moving.trace && idle < pool->idle + MAX_IDLE; idle++) {
    Idle displaced = *idle;
    *idle = moving;
    moving = displaced;
  }
  pthread_mutex_unlock(&pool->lock);
  trace_close(moving.trace);
  trace_pool_sweep(pool);
}

// Requests that run side by side each open a copy, with caches of its own.
static bool has_expired(const TracePool *pool, const Idle *idle) {
  bool is_copy = false;
  for (const Idle *newer = pool->idle; newer < idle; newer++) {
    is_copy |= newer->trace && !strcmp(newer->id.text, idle->id.text);
  }
  return monotonic_seconds() >
         idle->since + (is_copy ? MAX_IDLE_SECONDS_OF_COPY : MAX_IDLE_SECONDS);
}

void trace_pool_sweep(TracePool *pool) {
  pthread_mutex_lock(&pool->lock);
  for (Idle *idle = pool->idle; idle < pool->idle + MAX_IDLE; idle++) {
    if (!idle->trace || (trace_file_is_current(idle->trace) && !has_expired(pool, idle))) continue;
    trace_close(idle->trace);
    idle->trace = NULL;
    memory_pool_note_freed();
  }
  pthread_mutex_unlock(&pool->lock);
}

bool trace_pool_drop_oldest(TracePool *pool) {
  Trace *oldest = NULL;
  pthread_mutex_lock(&pool->lock);
  for (size_t i = MAX_IDLE; !oldest && i-- > 0;) {
    oldest = pool->idle[i].trace;
    pool->idle[i].trace = NULL;
  }
  pthread_mutex_unlock(&pool->lock);
  bool has_closed = oldest != NULL;
  trace_close(oldest);
  return has_closed;
}

void trace_pool_destroy(TracePool *pool) {
  if (!pool) return;
  for (size_t i = 0; i < MAX_IDLE; i++) trace_close(pool->idle[i].trace);
  free(pool);
}
