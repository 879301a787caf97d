// Wall-clock times as ISO 8601 text and as Unix milliseconds. Nothing here owns memory.
#ifndef TRACED_BASE_DATE_H
#define TRACED_BASE_DATE_H

#include "base/error.h"
#include "base/text.h"

// The milliseconds that a written date covers: a whole day, a second or, with a fraction, only one.
typedef struct {
  int64_t first_ms;
  int64_t last_ms;
} DateSpan;

// Parses a day, or a day and a time with an optional zone; without one it is in UTC. Fails with
// ERROR_USAGE and a message that starts with `what`.
bool date_parse(const char *what, Text text, DateSpan *span, Error *error);

typedef struct {
  char text[32];
} DateText;

// Formats to the second, such as "2025-03-01T02:30:00Z".
DateText date_format(int64_t ms);

int64_t date_now_ms(void);

#endif
