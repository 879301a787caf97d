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

QuantityText format_size(int64_t bytes) {
  QuantityText size;
  snprintf(size.text, sizeof size.text, "%lld bytes", (long long)bytes);
  double number = (double)bytes;
  for (const char *prefix = SIZE_PREFIXES; *prefix && number >= 1024; prefix++) {
    number /= 1024;
    snprintf(size.text, sizeof size.text, "%.4g %ciB", number, *prefix);
  }
  return size;
}

// Writes three digits of `number` in the largest of `units`, each `step` times the one before, that
// leaves it at least 1.
static QuantityText format_scaled(double number, const char *const *units, double step) {
  for (; units[1] && fabs(number) >= step - 0.5; units++) number /= step;
  int decimals = fabs(number) < 9.995 ? 2 : fabs(number) < 99.95;
  if (!strcmp(*units, "ns") || !strcmp(*units, "B")) decimals *= number != rint(number);
  QuantityText amount;
  snprintf(amount.text, sizeof amount.text, fabs(number) < 1e15 ? "%.*f %s" : "%.*e %s", decimals,
           number, *units);
  return amount;
}

static QuantityText format_grouped(long double number) {
  QuantityText amount;
  if (fabsl(number) < 1 || !(fabsl(number) < 1e19L)) {
    snprintf(amount.text, sizeof amount.text, "%.3Lg", number);
    return amount;
  }
  int decimals = fabsl(number) < 1000 && number != rintl(number) ? 2 : 0;
  snprintf(amount.text, sizeof amount.text, "%.*Lf", decimals, number);
  size_t first_digit = number < 0;
  for (size_t end = strcspn(amount.text, "."); end > first_digit + 3;) {
    end -= 3;
    memmove(amount.text + end + 1, amount.text + end, strlen(amount.text + end) + 1);
    amount.text[end] = ',';
  }
  return amount;
}

bool amount_shows_unit(const char *unit) { return !strcmp(unit, "ns") || !strcmp(unit, "bytes"); }

QuantityText format_amount(long double amount, const char *unit) {
  static const char *const TIMES[] = {"ns", "µs", "ms", "s", NULL};
  static const char *const SIZES[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", NULL};
  if (amount == 0) return (QuantityText){"0"};
  if (!amount_shows_unit(unit)) return format_grouped(amount);
  return strcmp(unit, "ns") ? format_scaled((double)amount, SIZES, 1024)
                            : format_scaled((double)amount, TIMES, 1000);
}
