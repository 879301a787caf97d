#include "http/flame_cache.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/limits.h"

enum {
  MAX_FLAMES = 4,
  MAX_IDLE_SECONDS = 60,
  MAX_COSTLY_IDLE_SECONDS = 2,
  MIN_LARGE_NODES = 100000
};

struct FlameCache {
  pthread_mutex_t lock;
  CachedFlame *flames[MAX_FLAMES];  // the most recently used first; NULL in a free slot
};

FlameCache *flame_cache_create(Error *error) {
  FlameCache *cache = allocate(sizeof *cache, error);
  if (cache) *cache = (FlameCache){.lock = PTHREAD_MUTEX_INITIALIZER};
  return cache;
}

static bool is_large(const CachedFlame *cached) {
  return call_tree_size(&cached->flame.tree) >= MIN_LARGE_NODES;
}

static void destroy_flame(CachedFlame *cached) {
  if (!cached) return;
  if (is_large(cached)) memory_pool_note_freed();
  flame_free(&cached->flame);
  buffer_free(&cached->key);
  free(cached);
}

// The path holds the trace's id, and the time tells a file from the one that a repair or a new
// merge replaced. An inode would not, since it may be used again.
static bool add_trace_to_key(Buffer *key, const Trace *trace, Error *error) {
  struct stat file;
  if (trace && fstat(trace->fd, &file) != 0) return FAIL_ERRNO(error, "cannot examine the trace");
  if (trace) {
    buffer_printf(key, "%s %lld.%ld", trace->path.text, (long long)file.st_mtim.tv_sec,
                  file.st_mtim.tv_nsec);
  }
  return buffer_add_char(key, '\0') || FAIL_MEMORY(error);
}

static bool make_key(Buffer *key, const char *name, const AnalysisRequest *analysis, Error *error) {
  buffer_add(key, text_of(name));
  if (!add_trace_to_key(key, name ? NULL : analysis->trace, error) ||
      !add_trace_to_key(key, analysis->base, error)) {
    return false;
  }
  buffer_add(key, buffer_text(&analysis->selection->profile_key));
  return buffer_check(key, error);
}

static CachedFlame *remove_flame(FlameCache *cache, Text key) {
  CachedFlame *found = NULL;
  pthread_mutex_lock(&cache->lock);
  for (size_t i = 0; !found && i < MAX_FLAMES; i++) {
    if (!cache->flames[i] || !text_equal(buffer_text(&cache->flames[i]->key), key)) continue;
    found = cache->flames[i];
    cache->flames[i] = NULL;
  }
  pthread_mutex_unlock(&cache->lock);
  return found;
}

CachedFlame *flame_cache_find(FlameCache *cache, const char *name, const AnalysisRequest *analysis,
                              Error *error) {
  Buffer key = {0};
  CachedFlame *cached =
      make_key(&key, name, analysis, error) ? remove_flame(cache, buffer_text(&key)) : NULL;
  buffer_free(&key);
  if (!cached || (flame_suits_direction(&cached->flame, analysis->selection) &&
                  flame_lay_out_again(&cached->flame, analysis, error))) {
    return cached;
  }
  // The page cancels a request when the user zooms on, which leaves the tree as it was.
  if (error->code == ERROR_CANCELLED) {
    flame_cache_give_back(cache, cached);
  } else {
    destroy_flame(cached);
  }
  return NULL;
}

CachedFlame *flame_cache_build(FlameCache *cache, const char *name, const AnalysisRequest *analysis,
                               Error *error) {
  flame_cache_drop_large(cache);
  CachedFlame *cached = allocate(sizeof *cached, error);
  if (cached && make_key(&cached->key, name, analysis, error) &&
      flame_build(&cached->flame, analysis, error)) {
    return cached;
  }
  destroy_flame(cached);
  return NULL;
}

CachedFlame *flame_cache_take(FlameCache *cache, const AnalysisRequest *analysis, Error *error) {
  CachedFlame *cached = flame_cache_find(cache, NULL, analysis, error);
  return cached || error_occurred(error) ? cached : flame_cache_build(cache, NULL, analysis, error);
}

void flame_cache_give_back(FlameCache *cache, CachedFlame *cached) {
  if (!cached) return;
  buffer_free(&cached->flame.boxes);
  if (is_large(cached)) flame_cache_drop_large(cache);
  cached->idle_since = monotonic_seconds();
  pthread_mutex_lock(&cache->lock);
  for (size_t i = 0; cached && i < MAX_FLAMES; i++) {
    CachedFlame *displaced = cache->flames[i];
    cache->flames[i] = cached;
    cached = displaced;
  }
  pthread_mutex_unlock(&cache->lock);
  destroy_flame(cached);
}

static bool drop_if(FlameCache *cache, bool (*condition)(const CachedFlame *)) {
  bool has_dropped = false;
  pthread_mutex_lock(&cache->lock);
  for (size_t i = 0; i < MAX_FLAMES; i++) {
    if (!cache->flames[i] || (condition && !condition(cache->flames[i]))) continue;
    destroy_flame(cache->flames[i]);
    cache->flames[i] = NULL;
    has_dropped = true;
  }
  pthread_mutex_unlock(&cache->lock);
  return has_dropped;
}

static bool is_expired(const CachedFlame *cached) {
  return monotonic_seconds() > cached->idle_since + MAX_IDLE_SECONDS;
}

static bool is_large_and_idle(const CachedFlame *cached) {
  return is_large(cached) && monotonic_seconds() > cached->idle_since + MAX_COSTLY_IDLE_SECONDS;
}

void flame_cache_drop_large(FlameCache *cache) { drop_if(cache, is_large); }

void flame_cache_drop_expired(FlameCache *cache) {
  drop_if(cache, is_expired);
  // A large tree is worth its minute only while memory is plentiful.
  if (limits.total_memory && memory_pool_counts().in_use > limits.total_memory / 4)
    drop_if(cache, is_large_and_idle);
}

bool flame_cache_drop_all(FlameCache *cache) { return drop_if(cache, NULL); }

void flame_cache_destroy(FlameCache *cache) {
  if (!cache) return;
  for (size_t i = 0; i < MAX_FLAMES; i++) destroy_flame(cache->flames[i]);
  free(cache);
}
