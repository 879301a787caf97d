#include "input/json/simd.h"

#include <stddef.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

static const char *find_portable(const char *at) {
  while ((signed char)*at >= ' ' && *at != '"' && *at != '\\') at++;
  return at;
}

#ifdef __x86_64__
static const char *find_sse2(const char *at) {
  for (;; at += sizeof(__m128i)) {
    unsigned mask = json_special_bits(at);
    if (mask) return at + __builtin_ctz(mask);
  }
}

__attribute__((target("avx2"))) static const char *find_avx2(const char *at) {
  for (;; at += sizeof(__m256i)) {
    __m256i bytes = _mm256_loadu_si256((const void *)at);
    __m256i found = _mm256_cmpgt_epi8(_mm256_set1_epi8(' '), bytes) |
                    _mm256_cmpeq_epi8(_mm256_set1_epi8('"'), bytes) |
                    _mm256_cmpeq_epi8(_mm256_set1_epi8('\\'), bytes);
    unsigned mask = (unsigned)_mm256_movemask_epi8(found);
    if (mask) return at + __builtin_ctz(mask);
  }
}
#endif

JsonFindSpecial json_simd_version(SimdLevel level) {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (level == SIMD_AVX2 && __builtin_cpu_supports("avx2")) return find_avx2;
  if (level == SIMD_SSE2) return find_sse2;
#endif
  return level == SIMD_NONE ? find_portable : NULL;
}

JsonFindSpecial json_find_special = find_portable;

__attribute__((constructor)) static void choose_best_version(void) {
  for (int level = SIMD_NONE; level < SIMD_LEVEL_COUNT; level++) {
    JsonFindSpecial version = json_simd_version((SimdLevel)level);
    if (version) json_find_special = version;
  }
}
