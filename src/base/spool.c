// A group consists of a header, its texts and its numbers. The numbers are zigzagged, and stored
// without the high bytes that they all share. A text ends in a NUL, and is represented among the
// numbers by its size times TEXT_OFFSET_RANGE, plus its offset among the group's texts. A position
// is a group's offset times NUMBERS_IN_GROUP, plus the index of a number in the group.
#include "base/spool.h"

#include <unistd.h>

#include "base/files.h"
#include "base/vectors.h"

enum { TAIL_SIZE = 256 << 10, LOAD_SIZE = 64 << 10 };

// A group is closed once its texts reach TEXT_OFFSET_RANGE bytes, so every text starts below that.
enum { TEXT_OFFSET_RANGE = 1 << 14, NUMBER_OF_NO_TEXT = -1 };

typedef struct {
  uint64_t first;  // the first number, zigzagged, which supplies the shared high bytes
  uint32_t text_size;
  uint16_t count;
  uint16_t width;
} Header;

// Numbers are written and read eight bytes at a time.
enum { NUMBERS_ROOM = (NUMBERS_IN_GROUP + 1) * sizeof(int64_t) };

static size_t group_start(const Spool *spool) {
  return (size_t)(spool->group_offset - spool->file_size);
}

static size_t open_text_size(const Spool *spool) {
  return max_size(spool->tail.size - group_start(spool), sizeof(Header)) - sizeof(Header);
}

// Reserves `size` more bytes for the open group, after making space for its header.
static bool make_room(Spool *spool, size_t size) {
  if (error_occurred(spool->error)) return false;
  return (buffer_zero_extend(&spool->tail, group_start(spool) + sizeof(Header)) &&
          buffer_reserve(&spool->tail, size)) ||
         FAIL_MEMORY(spool->error);
}

static void write_tail(Spool *spool) {
  if (!spool->file_size && (spool->fd = file_create_scratch(spool->directory, spool->error)) < 0)
    return;
  Text bytes = buffer_text(&spool->tail);
  spool->tail.size = 0;
  spool->file_size += (int64_t)bytes.size;
  if (budget_take_disk((int64_t)bytes.size, spool->error))
    file_write(spool->fd, bytes, spool->error);
}

VECTORISED void spool_close_group(Spool *spool) {
  size_t count = spool->count;
  spool->count = 0;
  if (!make_room(spool, NUMBERS_ROOM)) return;
  uint64_t words[NUMBERS_IN_GROUP];
  uint64_t first = zigzag(spool->numbers[0]);
  uint64_t differing = 0;
  for (size_t i = 0; i < count; i++) differing |= (words[i] = zigzag(spool->numbers[i])) ^ first;
  size_t width = bytes_in_use(differing);
  Buffer *tail = &spool->tail;
  Header header = {first, (uint32_t)open_text_size(spool), (uint16_t)count, (uint16_t)width};
  memcpy(tail->data + group_start(spool), &header, sizeof header);
  char *out = tail->data + tail->size;
#pragma GCC unroll 8
  for (size_t i = 0; i < count; i++) store_le64(out + i * width, words[i]);
  tail->size += count * width;
  spool->group_offset = spool->file_size + (int64_t)tail->size;
  if (tail->size >= TAIL_SIZE) write_tail(spool);
}

void spool_put_text(Spool *spool, Text text) {
  if (!text.data) {
    spool_put(spool, NUMBER_OF_NO_TEXT);
    return;
  }
  if (!make_room(spool, text.size + 1 + NUMBERS_ROOM)) return;
  size_t offset = open_text_size(spool);
  buffer_add(&spool->tail, text);
  buffer_add_char(&spool->tail, '\0');
  spool_put(spool, (int64_t)(text.size * TEXT_OFFSET_RANGE + offset));
  if (spool->count && open_text_size(spool) >= TEXT_OFFSET_RANGE) spool_close_group(spool);
}

// Returns the `size` bytes at `offset`, or NULL on failure. Offsets must not decrease between
// calls.
static const char *load(SpoolCursor *cursor, int64_t offset, size_t size) {
  const Spool *spool = cursor->spool;
  Buffer *loaded = &cursor->loaded;
  size_t at = (size_t)(offset - cursor->loaded_offset);
  if (at + size <= loaded->size) return loaded->data + at;

  // Read ahead to the likely end of the part, but not into the open group, whose header will
  // change.
  int64_t likely_end =
      min_int64(cursor->rest.end / NUMBERS_IN_GROUP + NUMBERS_ROOM, offset + LOAD_SIZE);
  int64_t end = max_int64(offset + (int64_t)size, min_int64(likely_end, spool->group_offset));
  int64_t split = max_int64(offset, min_int64(end, spool->file_size));
  cursor->loaded_offset = offset;
  loaded->size = 0;
  if (buffer_reserve(loaded, (size_t)(end - offset) + BUFFER_PADDING)) {
    loaded->size = (size_t)(split - offset);
    if (loaded->size && !file_read_at(spool->fd, loaded->data, loaded->size, offset, spool->error))
      return NULL;
    if (split < end) {
      buffer_append(loaded, spool->tail.data + (split - spool->file_size), (size_t)(end - split));
    }
  }
  return buffer_pad(loaded) || FAIL_MEMORY(spool->error) ? loaded->data : NULL;
}

// read_open_group and read_closed_group return the position after the group, or 0 on failure.

static int64_t read_open_group(SpoolCursor *cursor) {
  const Spool *spool = cursor->spool;
  size_t text_size = open_text_size(spool);
  if (text_size &&
      !(cursor->texts = load(cursor, spool->group_offset + (int64_t)sizeof(Header), text_size))) {
    return 0;
  }
  memcpy(cursor->numbers, spool->numbers, sizeof cursor->numbers);
  cursor->count = (uint32_t)spool->count;
  return spool_position(spool);
}

VECTORISED static int64_t read_closed_group(SpoolCursor *cursor, int64_t offset) {
  Header header;
  const char *bytes = load(cursor, offset, sizeof header);
  if (!bytes) return 0;
  memcpy(&header, bytes, sizeof header);
  size_t size = sizeof header + header.text_size + (size_t)header.count * header.width;
  if (!(bytes = load(cursor, offset, size))) return 0;
  cursor->texts = bytes + sizeof header;
  const char *packed = cursor->texts + header.text_size;
  uint64_t mask = mask_of_bytes(header.width);
  uint64_t words[NUMBERS_IN_GROUP];
#pragma GCC unroll 8
  for (size_t i = 0; i < header.count; i++) words[i] = load_le64(packed + i * header.width);
  for (size_t i = 0; i < header.count; i++) {
    cursor->numbers[i] = unzigzag((words[i] & mask) | (header.first & ~mask));
  }
  cursor->count = header.count;
  return (offset + (int64_t)size) * NUMBERS_IN_GROUP;
}

bool spool_load_group(SpoolCursor *cursor) {
  if (!spool_has_more(cursor)) return false;
  SpoolPart *rest = &cursor->rest;
  int64_t offset = rest->start / NUMBERS_IN_GROUP;
  int64_t end = offset == cursor->spool->group_offset ? read_open_group(cursor)
                                                      : read_closed_group(cursor, offset);
  if (!end) return false;
  cursor->next = (uint32_t)(rest->start % NUMBERS_IN_GROUP);
  if (rest->end / NUMBERS_IN_GROUP == offset)
    cursor->count = (uint32_t)(rest->end % NUMBERS_IN_GROUP);
  rest->start = end;
  return true;
}

Text spool_get_text(SpoolCursor *cursor) {
  int64_t number = spool_has_more(cursor) ? spool_get(cursor) : NUMBER_OF_NO_TEXT;
  if (number == NUMBER_OF_NO_TEXT || error_occurred(cursor->spool->error)) return NO_TEXT;
  return (Text){cursor->texts + number % TEXT_OFFSET_RANGE, (size_t)(number / TEXT_OFFSET_RANGE)};
}

void spool_cursor_free(SpoolCursor *cursor) { buffer_free(&cursor->loaded); }

void spool_free(Spool *spool) {
  if (spool->file_size) close(spool->fd);
  budget_return_disk(spool->file_size);
  buffer_free(&spool->tail);
  *spool = (Spool){spool->directory, .error = spool->error};
}
