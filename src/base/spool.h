// Sets numbers and texts aside in bounded memory, for readers that meet data before what explains
// it. Positions mark off parts, which any number of cursors can then read, in any order.
//
// A Spool starts zeroed but for `directory` and `error`, which it borrows. Failures go to `error`,
// after which writes do nothing and cursors are at their end. The owner calls spool_free, and
// spool_cursor_free for each cursor.
#ifndef TRACED_BASE_SPOOL_H
#define TRACED_BASE_SPOOL_H

#include "base/buffer.h"
#include "base/numbers.h"

// Numbers are packed and unpacked a group at a time, which takes a fraction of doing so singly.
enum { NUMBERS_IN_GROUP = 64 };

typedef struct {
  const char *directory;  // for the scratch file, which a small spool never needs
  Error *error;
  Buffer tail;  // what is not yet in the file
  int64_t file_size;
  int fd;  // valid once file_size is not 0

  // The last group, which is still open. Its texts are in the tail already.
  int64_t group_offset;
  size_t count;
  int64_t numbers[NUMBERS_IN_GROUP];
} Spool;

// From one position up to another. A zeroed SpoolPart is empty.
typedef struct {
  int64_t start;
  int64_t end;
} SpoolPart;

typedef struct {
  const Spool *spool;
  SpoolPart rest;  // after the numbers at hand
  uint32_t next;
  uint32_t count;
  int64_t numbers[NUMBERS_IN_GROUP];
  const char *texts;  // of their group, in `loaded`
  Buffer loaded;
  int64_t loaded_offset;
} SpoolCursor;

static inline int64_t spool_position(const Spool *spool) {
  return spool->group_offset * NUMBERS_IN_GROUP + (int64_t)spool->count;
}

// For the inline functions.
void spool_close_group(Spool *spool);
bool spool_load_group(SpoolCursor *cursor);

// Numbers that are like their neighbours take least room.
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

// 0 at the end.
static inline int64_t spool_get(SpoolCursor *cursor) {
  return cursor->next < cursor->count || spool_load_group(cursor) ? cursor->numbers[cursor->next++]
                                                                  : 0;
}

// Valid until the cursor's next use, and safe for the JSON scanner. NO_TEXT stays NO_TEXT.
Text spool_get_text(SpoolCursor *cursor);

void spool_cursor_free(SpoolCursor *cursor);

// Leaves the spool empty and usable.
void spool_free(Spool *spool);

#endif
