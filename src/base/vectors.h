// Marks a function whose loops gain from wider vectors than every processor has. It is built twice,
// and the version is chosen at start-up. Sanitizers cannot run that early.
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
