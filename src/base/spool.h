// An append-only sequence of numbers and texts that spills to a scratch file. Readers use it to
// hold data that arrives before what is needed to interpret it, such as samples before their
// frames. Two positions delimit a part. Any number of cursors can read parts, in any order:
//
//     Spool spool = {directory, .error = error};
//     SpoolPart part = {.start = spool_position(&spool)};
//     spool_put(&spool, 42);
//     spool_put_text(&spool, TEXT("main"));
//     part.end = spool_position(&spool);
//
//     SpoolCursor cursor = spool_read(&spool, part);
//     int64_t number = spool_get(&cursor);  // values have no type tag: read them as written
//     Text name = spool_get_text(&cursor);
//     spool_cursor_free(&cursor);
//     spool_free(&spool);
//
// A Spool starts zeroed except for `directory` and `error`, which it borrows. A failure is stored
// in `error`; after that, writes do nothing and every cursor is at its end. The owner calls
// spool_free, and spool_cursor_free for each cursor.
#ifndef TRACED_BASE_SPOOL_H
#define TRACED_BASE_SPOOL_H

#include "base/buffer.h"
#include "base/numbers.h"

// Numbers are packed and unpacked in groups, which is much faster than one at a time.
enum { NUMBERS_IN_GROUP = 64 };

typedef struct {
  const char *directory;  // for the scratch file, which a small spool never needs
  Error *error;
  Buffer tail;  // the bytes that are not yet in the file
  int64_t file_size;
  int fd;  // valid once file_size is not 0

  // The last group, which is still open. Its texts are already in `tail`.
  int64_t group_offset;
  size_t count;
  int64_t numbers[NUMBERS_IN_GROUP];
} Spool;

// The values from position `start` up to, but not including, `end`. A zeroed SpoolPart is empty.
typedef struct {
  int64_t start;
  int64_t end;
} SpoolPart;

typedef struct {
  const Spool *spool;
  SpoolPart rest;  // what follows the unpacked `numbers`
  uint32_t next;
  uint32_t count;
  int64_t numbers[NUMBERS_IN_GROUP];
  const char *texts;  // the current group's texts, which point into `loaded`
  Buffer loaded;
  int64_t loaded_offset;
} SpoolCursor;

static inline int64_t spool_position(const Spool *spool) {
  return spool->group_offset * NUMBERS_IN_GROUP + (int64_t)spool->count;
}

// Internal: the slow paths of the inline functions.
void spool_close_group(Spool *spool);
bool spool_load_group(SpoolCursor *cursor);

// Appends a number. Numbers that are close to their neighbours take the least space.
static inline void spool_put(Spool *spool, int64_t number) {
  spool->numbers[spool->count] = number;
  if (++spool->count == NUMBERS_IN_GROUP) spool_close_group(spool);
}

void spool_put_text(Spool *spool, Text text);

static inline SpoolCursor spool_read(const Spool *spool, SpoolPart part) {
  return (SpoolCursor){.spool = spool, .rest = part};
}

static inline bool spool_has_more(const SpoolCursor *cursor) {
  return (cursor->next < cursor->count || cursor->rest.start < cursor->rest.end) &&
         !error_occurred(cursor->spool->error);
}

// Returns the next number, or 0 at the end.
static inline int64_t spool_get(SpoolCursor *cursor) {
  return cursor->next < cursor->count || spool_load_group(cursor) ? cursor->numbers[cursor->next++]
                                                                  : 0;
}

// Returns the next text, which is valid until the cursor is used again. It is terminated and padded
// as the JSON scanner requires. NO_TEXT is read back as NO_TEXT.
Text spool_get_text(SpoolCursor *cursor);

void spool_cursor_free(SpoolCursor *cursor);

// Leaves the spool empty and usable.
void spool_free(Spool *spool);

#endif
