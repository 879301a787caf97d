#include "base/quantity.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

static const char SIZE_PREFIXES[] = "KMGT";

// Returns the text after the number and any spaces, or NULL if there is no number.
static const char *read_number(const char *text, double *number) {
  char *end;
  *number = strtod(text, &end);
  return end != text && isfinite(*number) && *number >= 0 ? end + strspn(end, " ") : NULL;
}

bool parse_size(const char *text, int64_t *bytes) {
  double number;
  const char *unit = read_number(text, &number);
  if (!unit) return false;
  const char *prefix = *unit ? strchr(SIZE_PREFIXES, toupper((unsigned char)*unit)) : NULL;
  if (prefix) {
    number = ldexp(number, 10 * (int)(prefix - SIZE_PREFIXES + 1));
    unit += strcasecmp(unit + 1, "iB") ? 1 : 2;
  }
  if ((*unit && strcasecmp(unit, "B") != 0) || number >= 0x1p62) return false;
  *bytes = (int64_t)ceil(number);
  return true;
}

bool parse_duration(const char *text, bool needs_unit, double *seconds) {
  static const struct {
    const char *name;
    double seconds;
  } UNITS[] = {{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"w", 7 * 86400}};
  const char *unit = read_number(text, seconds);
  for (size_t i = needs_unit && *seconds; unit && i < COUNT_OF(UNITS); i++) {
    if (strcmp(unit, UNITS[i].name) != 0) continue;
    *seconds *= UNITS[i].seconds;
    return true;
  }
  return false;
}

SizeText format_size(int64_t bytes) {
  SizeText size;
  snprintf(size.text, sizeof size.text, "%lld bytes", (long long)bytes);
  double number = (double)bytes;
  for (const char *prefix = SIZE_PREFIXES; *prefix && number >= 1024; prefix++) {
    number /= 1024;
    snprintf(size.text, sizeof size.text, "%.4g %ciB", number, *prefix);
  }
  return size;
}
