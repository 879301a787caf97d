#include "input/read_ahead.h"

#include <stdlib.h>

#include "base/background.h"
#include "base/numbers.h"

enum { CHUNK_SIZE = 1 << 20, CHUNKS_AHEAD = 4, RING_SIZE = CHUNKS_AHEAD + 1 };

typedef struct {
  Stream stream;
  Stream *origin;
  Background *background;
  Buffer ring[RING_SIZE];  // each is empty, or starts with STREAM_HEADROOM spare bytes

  // The reader's side.
  size_t requested;
  Text unread;  // the rest of the chunk being read

  // The background thread's side.
  Stream *source;
  size_t filled;
  bool source_ended;
} ReadAhead;

static bool fill_chunk(void *argument, Error *error) {
  ReadAhead *ahead = argument;
  Buffer *chunk = &ahead->ring[ahead->filled++ % RING_SIZE];
  chunk->size = 0;
  if (ahead->source_ended) return true;
  if (!buffer_reserve(chunk, CHUNK_SIZE)) return FAIL_MEMORY(error);
  Buffer room = {chunk->data, STREAM_HEADROOM, .capacity = CHUNK_SIZE - BUFFER_PADDING};
  while (!ahead->source_ended && room.capacity - room.size >= STREAM_MIN_ROOM) {
    size_t before = room.size;
    ahead->source_ended = !ahead->source->read(ahead->source, &room, error) || room.size == before;
  }
  chunk->size = room.size;
  memset(chunk->data + chunk->size, 0, BUFFER_PADDING);
  return !error_occurred(error);
}

// The queue holds CHUNKS_AHEAD tasks, so once one more is accepted, the oldest chunk is filled.
static bool take_chunk(ReadAhead *ahead, Error *error) {
  do {
    if (!background_submit(ahead->background, fill_chunk, ahead, error)) return false;
  } while (++ahead->requested < RING_SIZE);
  Text chunk = buffer_text(&ahead->ring[ahead->requested % RING_SIZE]);
  ahead->unread = text_after(chunk, min_size(chunk.size, STREAM_HEADROOM));
  return true;
}

static bool read_chunks(Stream *stream, Buffer *out, Error *error) {
  ReadAhead *ahead = (ReadAhead *)stream;
  if (!ahead->unread.size && !take_chunk(ahead, error)) return false;
  size_t size = min_size(ahead->unread.size, out->capacity - out->size);
  buffer_append(out, ahead->unread.data, size);
  ahead->unread = text_after(ahead->unread, size);
  return true;
}

static bool lend_chunk(Stream *stream, Text *bytes, Error *error) {
  ReadAhead *ahead = (ReadAhead *)stream;
  if (!ahead->unread.size && !take_chunk(ahead, error)) return false;
  *bytes = ahead->unread;
  ahead->unread = NO_TEXT;
  return true;
}

static void close_read_ahead(Stream *stream) {
  ReadAhead *ahead = (ReadAhead *)stream;
  ahead->origin->abandoned = true;
  background_destroy(ahead->background);
  ahead->source->close(ahead->source);
  for (size_t i = 0; i < RING_SIZE; i++) buffer_free(&ahead->ring[i]);
  free(ahead);
}

bool read_ahead(Window *window, Stream *origin, Error *error) {
  ReadAhead *ahead = allocate(sizeof *ahead, error);
  if (!ahead) return false;
  *ahead = (ReadAhead){{read_chunks, close_read_ahead, .lend = lend_chunk},
                       .origin = origin,
                       .background = background_create(CHUNKS_AHEAD, error),
                       .source = window->source};
  window->source = &ahead->stream;
  return ahead->background != NULL;
}
