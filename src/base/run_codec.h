// Packs the records of a sorted run, which differ little from one to the next, for the sorter's
// scratch file. A record becomes each word's difference from the record before: first the
// differences' lengths in bytes, two to a byte, then the differences.
#ifndef TRACED_BASE_RUN_CODEC_H
#define TRACED_BASE_RUN_CODEC_H

#include "base/numbers.h"

// Both functions touch up to this many bytes, however short the packed record is.
static inline size_t packed_record_room(size_t words) { return (words + 1) / 2 + words * 8; }

// Returns the end of what it wrote.
static inline char *pack_record(const int64_t *record, const int64_t *previous, size_t words,
                                char *out) {
  char *lengths = out;
  out += (words + 1) / 2;
  uint64_t nibbles = 0;
  for (size_t i = 0; i < words; i++) {
    uint64_t difference = zigzag(wrapping_subtract(record[i], previous[i]));
    uint64_t length = (uint64_t)(71 - __builtin_clzll(difference | 1)) / 8 - !difference;
    store_le64(out, difference);
    out += length;
    nibbles |= length << 4 * i;
  }
  for (size_t i = 0; i < (words + 1) / 2; i++) lengths[i] = (char)(nibbles >> 8 * i);
  return out;
}

// Turns `record` from the previous one into the next. Returns the end of what it read.
static inline const char *unpack_record(const char *in, size_t words, int64_t *record) {
  uint64_t nibbles = load_le64(in);
  in += (words + 1) / 2;
  for (size_t i = 0; i < words; i++, nibbles >>= 4) {
    unsigned length = nibbles & 15;
    uint64_t mask = ~(~0ULL << 4 * length << 4 * length);
    record[i] = wrapping_add(record[i], unzigzag(load_le64(in) & mask));
    in += length;
  }
  return in;
}

#endif
