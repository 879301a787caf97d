#include "store/tracefile/details_reader.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "store/tracefile/column_codec.h"

enum { CACHED_CHUNKS = 16 };

typedef struct {
  int64_t first_id;
  uint64_t last_used;
  Buffer bytes;
  Buffer starts;  // uint32_t: where each record is in `bytes`
} Chunk;

struct DetailsReader {
  sqlite3_stmt *select_chunk;
  Codec codec;
  uint64_t clock;
  Chunk chunks[CACHED_CHUNKS];
};

DetailsReader *details_reader_create(sqlite3 *db, Error *error) {
  DetailsReader *reader = allocate(sizeof *reader, error);
  if (!reader) return NULL;
  reader->select_chunk = db_prepare(
      db, "SELECT first_id, data FROM _details WHERE first_id <= ? ORDER BY first_id DESC LIMIT 1",
      NO_VALUES, error);
  if (reader->select_chunk) return reader;
  free(reader);
  return NULL;
}

static bool holds(const Chunk *chunk, int64_t id) {
  return (uint64_t)id - (uint64_t)chunk->first_id < BUFFER_COUNT(uint32_t, &chunk->starts);
}

static bool load_chunk(DetailsReader *reader, Chunk *chunk, int64_t id, Error *error) {
  sqlite3_stmt *select = reader->select_chunk;
  buffer_free(&chunk->starts);
  if (chunk->bytes.failed || chunk->bytes.size > (size_t)4 * DETAILS_CHUNK_SIZE) {
    buffer_free(&chunk->bytes);
  }
  if (db_bind(select, VALUES(integer_value(id)), error) && db_step(select, error) &&
      db_column(select, 1).type == VALUE_BLOB &&
      codec_decompress(&reader->codec, db_column(select, 1).text, MAX_DETAILS_CHUNK_SIZE,
                       &chunk->bytes, error)) {
    if (!buffer_pad(&chunk->bytes)) return FAIL_MEMORY(error);
    chunk->first_id = sqlite3_column_int64(select, 0);
    Text rest = buffer_text(&chunk->bytes);
    Details details;
    for (uint32_t start = 0; details_decode(&rest, &details);) {
      if (!BUFFER_PUSH(&chunk->starts, start)) return FAIL_MEMORY(error);
      start = (uint32_t)(chunk->bytes.size - rest.size);
    }
  }
  return holds(chunk, id) || FAIL_DAMAGED(error, "an event's args are missing");
}

bool details_read(DetailsReader *reader, int64_t id, Details *details, Error *error) {
  *details = (Details){NO_TEXT, NO_TIME, NO_TIME};
  if (!id) return true;
  Chunk *chunk = reader->chunks;
  for (size_t i = 1; i < CACHED_CHUNKS && !holds(chunk, id); i++) {
    Chunk *other = &reader->chunks[i];
    if (holds(other, id) || other->last_used < chunk->last_used) chunk = other;
  }
  if (!holds(chunk, id) && !load_chunk(reader, chunk, id, error)) return false;
  chunk->last_used = ++reader->clock;
  uint32_t start = BUFFER_ITEMS(uint32_t, &chunk->starts)[id - chunk->first_id];
  Text record = text_after(buffer_text(&chunk->bytes), start);
  return details_decode(&record, details);
}

void details_reader_destroy(DetailsReader *reader) {
  if (!reader) return;
  for (size_t i = 0; i < CACHED_CHUNKS; i++) {
    buffer_free(&reader->chunks[i].bytes);
    buffer_free(&reader->chunks[i].starts);
  }
  codec_free(&reader->codec);
  sqlite3_finalize(reader->select_chunk);
  free(reader);
}
