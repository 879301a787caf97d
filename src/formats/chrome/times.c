#include "formats/chrome/times.h"

ChromeTime chrome_time(Text value) {
  int64_t ns;
  if (json_take_scaled_digits(value.data, MICROSECOND_DIGITS, &ns) == value.data + value.size) {
    return (ChromeTime){.ns = ns};
  }
  int32_t billionths;
  if (!json_scaled_parts(value, MICROSECOND_DIGITS, &ns, &billionths)) {
    return (ChromeTime){.ns = NO_TIME};
  }
  int carry = chrome_round_billionths(billionths);
  if (__builtin_add_overflow(ns, carry, &ns)) return (ChromeTime){.ns = NO_TIME};
  return (ChromeTime){ns, billionths - carry * BILLION};
}

ChromeTime chrome_time_with_comma(Text value) {
  enum { MAX_LENGTH = 64 };
  char padded[MAX_LENGTH + BUFFER_PADDING] = {0};
  const char *comma = memchr(value.data, ',', value.size);
  if (!comma || value.size > MAX_LENGTH) return (ChromeTime){.ns = NO_TIME};
  memcpy(padded, value.data, value.size);
  padded[comma - value.data] = '.';
  return chrome_time((Text){padded, value.size});
}
