// VECTORISED marks a function whose loops gain from AVX2, which not every processor has. The
// function is compiled twice, and the loader picks a version at start-up. That is too early for
// sanitizers, so their builds have only the default version.
#ifndef TRACED_BASE_VECTORS_H
#define TRACED_BASE_VECTORS_H

#include <stdint.h>  // for __GLIBC__

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

#endif
