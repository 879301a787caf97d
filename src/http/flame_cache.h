// Keeps the last few flame graphs for a minute, so that zooming, searching, resizing and inverting
// need not build the call tree again. Any thread may use it. The owner calls flame_cache_destroy.
#ifndef TRACED_HTTP_FLAME_CACHE_H
#define TRACED_HTTP_FLAME_CACHE_H

#include "analysis/flame.h"

typedef struct FlameCache FlameCache;

typedef struct {
  Flame flame;
  Buffer key;         // its traces and the options that its profile depends on
  double idle_since;  // in monotonic_seconds()
} CachedFlame;

FlameCache *flame_cache_create(Error *error);

// Returns the request's flame graph for the caller's exclusive use, or NULL on failure.
CachedFlame *flame_cache_take(FlameCache *cache, const AnalysisRequest *analysis, Error *error);

// The two halves of flame_cache_take. flame_cache_find returns NULL without an error if the graph
// is not there. If `name` is not NULL it stands for the request's trace, which need not be open for
// finding.
CachedFlame *flame_cache_find(FlameCache *cache, const char *name, const AnalysisRequest *analysis,
                              Error *error);
CachedFlame *flame_cache_build(FlameCache *cache, const char *name, const AnalysisRequest *analysis,
                               Error *error);

// Accepts NULL.
void flame_cache_give_back(FlameCache *cache, CachedFlame *cached);

// Call this before building another call tree, so that two large ones are not in memory at once.
void flame_cache_drop_large(FlameCache *cache);

void flame_cache_drop_expired(FlameCache *cache);

// Returns false if there is none.
bool flame_cache_drop_all(FlameCache *cache);

// Accepts NULL.
void flame_cache_destroy(FlameCache *cache);

#endif
