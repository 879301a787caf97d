// Sizes and durations as people write them, such as 1.5G and 30d. Nothing here owns memory.
#ifndef TRACED_BASE_QUANTITY_H
#define TRACED_BASE_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

// Parses a number of bytes. The suffixes K, M, G and T are powers of 1,024, and "iB" or "B" may
// follow.
bool parse_size(const char *text, int64_t *bytes);

// Parses a number with the unit s, m, h, d or w. A bare number means seconds; with `needs_unit`,
// only 0 may be bare.
bool parse_duration(const char *text, bool needs_unit, double *seconds);

typedef struct {
  char text[24];
} SizeText;

// Formats a size, such as "1.5 GiB".
SizeText format_size(int64_t bytes);

#endif
