// The one search that the JSON scanner does with vector instructions, chosen at start-up.
#ifndef TRACED_INPUT_JSON_SIMD_H
#define TRACED_INPUT_JSON_SIMD_H

// Finds the first byte that a string cannot simply contain: a quote, a backslash, a control
// character or part of a multi-byte character. It reads up to 32 bytes past that one.
typedef const char *(*JsonFindSpecial)(const char *at);

typedef enum { SIMD_NONE, SIMD_SSE2, SIMD_AVX2, SIMD_LEVEL_COUNT } SimdLevel;

// NULL if this processor lacks the level.
JsonFindSpecial json_simd_version(SimdLevel level);

// The best version. Only tests assign to it.
extern JsonFindSpecial json_find_special;

#endif
