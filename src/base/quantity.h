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
  char text[32];
} QuantityText;

// Formats a size, such as "1.5 GiB".
QuantityText format_size(int64_t bytes);

// Formats a metric's value for people: "27.9 ms" for ns and "1.50 KiB" for bytes, and otherwise
// only the number, as in "12,345" or "0.25".
QuantityText format_amount(long double amount, const char *unit);
bool amount_shows_unit(const char *unit);

#endif
