// A regular expression in PCRE2's syntax, for one thread at a time. It is not anchored, and its
// work on one text is limited. The owner calls pattern_destroy.
#ifndef TRACED_BASE_PATTERN_H
#define TRACED_BASE_PATTERN_H

#include "base/error.h"
#include "base/text.h"

typedef struct Pattern Pattern;

// Fails with ERROR_USAGE, saying where the fault is.
Pattern *pattern_create(Text source, Error *error);

// NO_TEXT matches nothing. Also false if the pattern runs away, which is an ERROR_USAGE.
bool pattern_matches(Pattern *pattern, Text text, Error *error);

// Accepts NULL.
void pattern_destroy(Pattern *pattern);

#endif
