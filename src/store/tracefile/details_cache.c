#include "store/tracefile/details_cache.h"

// Records are in the input's order, so a scan comes back to a chunk once for each track, and a
// sorted query comes back at random.
enum { MAX_CACHE_SIZE = 64 << 20, SHARES_OF_BUDGET = 4 };

bool details_cache_open(DetailsCache *cache, sqlite3 *db, Error *error) {
  static const char SELECT[] =
      "SELECT first_id, data FROM _details WHERE first_id <= ? ORDER BY first_id DESC LIMIT 1";
  *cache = (DetailsCache){.select = db_prepare(db, SELECT, NO_VALUES, error)};
  return cache->select;
}

DetailsChunk *details_cache_read(DetailsCache *cache, int64_t id, Error *error) {
  sqlite3_stmt *select = cache->select;
  DetailsChunk *chunk = NULL;
  if (db_bind(select, VALUES(integer_value(id)), error) && db_step(select, error)) {
    Value data = db_column(select, 1);
    chunk = details_chunk_open(&cache->decoder, sqlite3_column_int64(select, 0),
                               data.type == VALUE_BLOB ? data.text : TEXT(""), error);
  }
  sqlite3_reset(select);
  return chunk;
}

// How many cached chunks start at or before `id`. Without branches, which random ids would defeat.
static size_t count_up_to(const DetailsCache *cache, int64_t id) {
  const CachedChunk *chunks = BUFFER_ITEMS(CachedChunk, &cache->chunks);
  size_t left = BUFFER_COUNT(CachedChunk, &cache->chunks);
  if (!left) return 0;
  size_t at = 0;
  for (; left > 1; left -= left / 2) at += chunks[at + left / 2].first_id <= id ? left / 2 : 0;
  return at + (chunks[at].first_id <= id);
}

static bool load_at(DetailsCache *cache, size_t at, int64_t id, Error *error) {
  if (!buffer_reserve(&cache->chunks, sizeof(CachedChunk))) return FAIL_MEMORY(error);
  DetailsChunk *chunk = details_cache_read(cache, id, error);
  CachedChunk loaded = {chunk ? chunk->first_id : 0, ++cache->load_count, chunk};
  if (!cached_chunk_holds(&loaded, id)) {
    details_chunk_destroy(chunk);
    return FAIL_DAMAGED(error, "an event's args are missing");
  }
  CachedChunk *place = BUFFER_ITEMS(CachedChunk, &cache->chunks) + at;
  memmove(place + 1, place, cache->chunks.size - at * sizeof *place);
  cache->chunks.size += sizeof *place;
  *place = loaded;
  return true;
}

static size_t size_limit(void) {
  const Budget *budget = budget_current();
  if (!budget || !budget->memory.limit) return MAX_CACHE_SIZE;
  return min_size(MAX_CACHE_SIZE, (size_t)budget->memory.limit / SHARES_OF_BUDGET);
}

// Picks chunks at random. Evicting the least recently used would leave nothing for the next pass of
// a scan that does not fit.
static void evict(DetailsCache *cache, const DetailsChunk *previous) {
  CachedChunk *chunks = BUFFER_ITEMS(CachedChunk, &cache->chunks);
  size_t count = BUFFER_COUNT(CachedChunk, &cache->chunks);
  for (size_t limit = size_limit(); cache->decoder.memory > limit && count > 2;) {
    size_t at = (size_t)((cache->load_count + count) * 0x9E3779B97F4A7C15 >> 32) % count;
    while (chunks[at].chunk == cache->current.chunk || chunks[at].chunk == previous) {
      at = (at + 1) % count;
    }
    details_chunk_destroy(chunks[at].chunk);
    memmove(chunks + at, chunks + at + 1, (--count - at) * sizeof *chunks);
  }
  cache->chunks.size = count * sizeof *chunks;
}

bool details_cache_switch(DetailsCache *cache, int64_t id, Error *error) {
  size_t at = count_up_to(cache, id);
  if (at && cached_chunk_holds(BUFFER_ITEMS(CachedChunk, &cache->chunks) + at - 1, id)) {
    at--;
  } else if (!load_at(cache, at, id, error)) {
    return false;
  }
  const DetailsChunk *previous = cache->current.chunk;
  cache->current = BUFFER_ITEMS(CachedChunk, &cache->chunks)[at];
  evict(cache, previous);
  return true;
}

void details_cache_clear(DetailsCache *cache) {
  for (size_t i = 0; i < BUFFER_COUNT(CachedChunk, &cache->chunks); i++) {
    details_chunk_destroy(BUFFER_ITEMS(CachedChunk, &cache->chunks)[i].chunk);
  }
  cache->chunks.size = 0;
  cache->current = (CachedChunk){0};
}

void details_cache_close(DetailsCache *cache) {
  details_cache_clear(cache);
  BUFFERS_FREE(&cache->chunks, &cache->decoder.scratch);
  codec_free(&cache->decoder.codec);
  sqlite3_finalize(cache->select);
}
