// Chooses one of several strings at random, for tests that make up their inputs.
#ifndef TRACED_TESTS_UNIT_SUPPORT_PICK_H
#define TRACED_TESTS_UNIT_SUPPORT_PICK_H

#include "support/support.h"

#define PICK(...) \
  pick((const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

static inline const char *pick(const char *const *choices, size_t count) {
  return choices[random_below((int64_t)count)];
}

#endif
