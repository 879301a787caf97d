// Finds the chunk that holds a record of details, and keeps chunks decoded up to a limit on their
// memory. It owns the chunks, and its owner calls details_cache_close.
#ifndef TRACED_STORE_TRACEFILE_DETAILS_CACHE_H
#define TRACED_STORE_TRACEFILE_DETAILS_CACHE_H

#include "store/db/db.h"
#include "store/tracefile/details_chunk.h"

typedef struct {
  int64_t first_id;
  uint64_t serial;  // from 1, and never given to another chunk
  DetailsChunk *chunk;
} CachedChunk;

typedef struct {
  CachedChunk current;  // the chunk found last, or zeros
  Buffer chunks;        // CachedChunk, by first_id
  uint64_t load_count;
  ChunkDecoder decoder;
  sqlite3_stmt *select;
} DetailsCache;

// Borrows the connection. The cache must not move afterwards.
bool details_cache_open(DetailsCache *cache, sqlite3 *db, Error *error);

// Decodes the last chunk that starts at or before `id`, bypassing the cache. The caller destroys
// it. Returns NULL on failure, and without an error if there is none.
DetailsChunk *details_cache_read(DetailsCache *cache, int64_t id, Error *error);

// The slow path of details_cache_seek.
bool details_cache_switch(DetailsCache *cache, int64_t id, Error *error);

static inline bool cached_chunk_holds(const CachedChunk *cached, int64_t id) {
  return cached->chunk && (uint64_t)id - (uint64_t)cached->first_id < cached->chunk->record_count;
}

// Makes the chunk that holds `id` the current one. The one before stays in memory too.
static inline bool details_cache_seek(DetailsCache *cache, int64_t id, Error *error) {
  return cached_chunk_holds(&cache->current, id) || details_cache_switch(cache, id, error);
}

// Frees every chunk. The cache stays usable.
void details_cache_clear(DetailsCache *cache);

void details_cache_close(DetailsCache *cache);

#endif
