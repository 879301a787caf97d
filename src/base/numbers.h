// Integer helpers: arithmetic that cannot overflow, and little-endian bytes.
#ifndef TRACED_BASE_NUMBERS_H
#define TRACED_BASE_NUMBERS_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

// Stands for a time that was not recorded. No event has it.
#define NO_TIME INT64_MIN

static inline int64_t min_int64(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max_int64(int64_t a, int64_t b) { return a > b ? a : b; }
static inline size_t min_size(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t max_size(size_t a, size_t b) { return a > b ? a : b; }

static inline int64_t saturating_add(int64_t a, int64_t b) {
  int64_t sum;
  return !__builtin_add_overflow(a, b, &sum) ? sum : b > 0 ? INT64_MAX : INT64_MIN;
}

static inline int64_t saturating_subtract(int64_t a, int64_t b) {
  int64_t difference;
  return !__builtin_sub_overflow(a, b, &difference) ? difference : b < 0 ? INT64_MAX : INT64_MIN;
}

static inline int64_t saturating_multiply(int64_t a, int64_t b) {
  int64_t product;
  if (!__builtin_mul_overflow(a, b, &product)) return product;
  return (a < 0) == (b < 0) ? INT64_MAX : INT64_MIN;
}

// Maps 0, -1, 1, -2 ... to 0, 1, 2, 3 ..., so that small numbers of either sign need few bits.
static inline uint64_t zigzag(int64_t value) {
  return (uint64_t)value << 1 ^ (value < 0 ? ~0ULL : 0);
}
static inline int64_t unzigzag(uint64_t word) { return (int64_t)(word >> 1 ^ (0 - (word & 1))); }

// How many low bytes are needed to hold all the set bits of `word`.
static inline size_t bytes_in_use(uint64_t word) {
  return word ? 8 - (size_t)__builtin_clzll(word) / 8 : 0;
}

// A mask of the lowest `count` bytes, where `count` is from 0 to 8.
static inline uint64_t mask_of_bytes(size_t count) { return ~(~0ULL << 4 * count << 4 * count); }

// Arithmetic modulo 2^64, so that delta encoding can restore any value.
static inline int64_t wrapping_add(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a + (uint64_t)b);
}
static inline int64_t wrapping_subtract(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a - (uint64_t)b);
}

static inline uint32_t load_le16(const void *bytes) {
  uint16_t value;
  memcpy(&value, bytes, sizeof value);
  return le16toh(value);
}

static inline uint32_t load_le32(const void *bytes) {
  uint32_t value;
  memcpy(&value, bytes, sizeof value);
  return le32toh(value);
}

static inline uint64_t load_le64(const void *bytes) {
  uint64_t value;
  memcpy(&value, bytes, sizeof value);
  return le64toh(value);
}

static inline void store_le32(void *bytes, uint32_t value) {
  value = htole32(value);
  memcpy(bytes, &value, sizeof value);
}

static inline void store_le64(void *bytes, uint64_t value) {
  value = htole64(value);
  memcpy(bytes, &value, sizeof value);
}

#endif
