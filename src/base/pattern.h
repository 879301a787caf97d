// A compiled regular expression in PCRE2's syntax, for use by one thread at a time. It is not
// anchored, and the work of each match is limited. The owner calls pattern_destroy.
#ifndef TRACED_BASE_PATTERN_H
#define TRACED_BASE_PATTERN_H

#include "base/error.h"
#include "base/text.h"

typedef struct Pattern Pattern;

// An invalid pattern fails with ERROR_USAGE, and the message gives the offset of the mistake.
Pattern *pattern_create(Text source, Error *error);

// For another thread. The original may be in use meanwhile.
Pattern *pattern_copy(const Pattern *pattern, Error *error);

// NO_TEXT never matches. A match that exceeds the work limit returns false, with ERROR_USAGE.
bool pattern_matches(Pattern *pattern, Text text, Error *error);

// Accepts NULL.
void pattern_destroy(Pattern *pattern);

#endif
