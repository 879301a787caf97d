// A record is a 32-bit word, then up to two 64-bit times, then JSON. The two low bits of the word
// say which times are present, and the other bits are the size of the JSON. All numbers are
// little-endian.
#include "store/tracefile/details.h"

#include "base/numbers.h"

enum { HAS_THREAD_TS = 1, HAS_THREAD_DUR = 2, FLAG_BITS = 2 };

static void add_time(Buffer *chunk, int64_t time) {
  char bytes[sizeof time];
  store_le64(bytes, (uint64_t)time);
  if (time != NO_TIME) BUFFER_PUSH(chunk, bytes);
}

void details_encode(const Details *details, Buffer *chunk) {
  char word[sizeof(uint32_t)];
  store_le32(word, (uint32_t)details->json.size << FLAG_BITS |
                       (details->thread_ts != NO_TIME ? HAS_THREAD_TS : 0) |
                       (details->thread_dur != NO_TIME ? HAS_THREAD_DUR : 0));
  BUFFER_PUSH(chunk, word);
  add_time(chunk, details->thread_ts);
  add_time(chunk, details->thread_dur);
  buffer_add(chunk, details->json);
}

static bool take_time(Text *chunk, bool present, int64_t *time) {
  *time = NO_TIME;
  if (!present) return true;
  if (chunk->size < sizeof *time) return false;
  *time = (int64_t)load_le64(chunk->data);
  *chunk = text_after(*chunk, sizeof *time);
  return true;
}

bool details_decode(Text *chunk, Details *details) {
  if (chunk->size < sizeof(uint32_t)) return false;
  uint32_t word = load_le32(chunk->data);
  *chunk = text_after(*chunk, sizeof word);
  if (!take_time(chunk, word & HAS_THREAD_TS, &details->thread_ts) ||
      !take_time(chunk, word & HAS_THREAD_DUR, &details->thread_dur) ||
      chunk->size < word >> FLAG_BITS) {
    return false;
  }
  details->json = (Text){chunk->data, word >> FLAG_BITS};
  *chunk = text_after(*chunk, details->json.size);
  return true;
}
