// The searches that the JSON scanner does with vector instructions.
#ifndef TRACED_INPUT_JSON_SIMD_H
#define TRACED_INPUT_JSON_SIMD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __x86_64__
#include <emmintrin.h>

// A bit for each of 16 bytes. Compared as signed bytes, control characters and non-ASCII bytes are
// both below a space.
static inline unsigned json_special_bits(const char *at) {
  __m128i bytes = _mm_loadu_si128((const void *)at);
  return (unsigned)_mm_movemask_epi8(_mm_cmpgt_epi8(_mm_set1_epi8(' '), bytes) |
                                     _mm_cmpeq_epi8(_mm_set1_epi8('"'), bytes) |
                                     _mm_cmpeq_epi8(_mm_set1_epi8('\\'), bytes));
}

// A bit for each of 16 bytes that equals `byte`.
static inline unsigned json_equal_bits(const char *at, char byte) {
  __m128i bytes = _mm_loadu_si128((const void *)at);
  return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_set1_epi8(byte), bytes));
}

static inline unsigned json_same_bits(const char *a, const char *b) {
  return (unsigned)_mm_movemask_epi8(
      _mm_cmpeq_epi8(_mm_loadu_si128((const void *)a), _mm_loadu_si128((const void *)b)));
}
#endif

// Whether the text at `at` starts with the `size` bytes of `prefix`. It reads up to 32 bytes past
// the prefix's end or the first difference, in both.
static inline bool json_has_prefix(const char *at, const char *prefix, size_t size) {
#ifdef __x86_64__
  for (;; at += 32, prefix += 32, size -= 32) {
    uint32_t same = json_same_bits(at, prefix) | json_same_bits(at + 16, prefix + 16) << 16;
    if (~same) return (size_t)__builtin_ctz(~same) >= size;
    if (size <= 32) return true;
  }
#else
  while (size && *at++ == *prefix++) size--;
  return !size;
#endif
}

// Finds the first byte that a string cannot simply contain: a quote, a backslash, a control
// character or part of a multi-byte character. It reads up to 32 bytes past that one.
typedef const char *(*JsonFindSpecial)(const char *at);

typedef enum { SIMD_NONE, SIMD_SSE2, SIMD_AVX2, SIMD_LEVEL_COUNT } SimdLevel;

// NULL if this processor lacks the level.
JsonFindSpecial json_simd_version(SimdLevel level);

// The best version, chosen at start-up. Only tests assign to it.
extern JsonFindSpecial json_find_special;

// Like json_find_special, but checks the first 32 bytes inline: most strings are too short to pay
// for a call.
static inline const char *json_find_near_special(const char *at) {
#ifdef __x86_64__
  unsigned bits = json_special_bits(at) | json_special_bits(at + 16) << 16;
  if (bits) return at + __builtin_ctz(bits);
  at += 32;
#endif
  return json_find_special(at);
}

#endif
