#include "input/json/number.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_EXPONENT = 1 << 28 };

typedef struct {
  bool negative;
  Text whole;
  Text fraction;
  int64_t exponent;
} Decimal;

static Text unquoted(Text value) {
  return json_is_string(value) ? (Text){value.data + 1, value.size - 2} : value;
}

static bool split_decimal(Text text, Decimal *decimal) {
  if (!text.size) return false;
  const char *at = text.data;
  *decimal = (Decimal){.negative = *at == '-'};
  if (*at == '-' || *at == '+') at++;
  decimal->whole = text_between(at, json_skip_digits(at));
  at += decimal->whole.size;
  if (*at == '.') {
    decimal->fraction = text_between(at + 1, json_skip_digits(at + 1));
    at += 1 + decimal->fraction.size;
  }
  if ((*at | 0x20) == 'e') {
    int sign = at[1] == '-' ? -1 : 1;
    at += at[1] == '-' || at[1] == '+' ? 2 : 1;
    if (!is_digit(*at)) return false;
    for (; is_digit(*at); at++) {
      decimal->exponent = min_int64(decimal->exponent * 10 + (*at - '0'), MAX_EXPONENT);
    }
    decimal->exponent *= sign;
  }
  return at == text.data + text.size && decimal->whole.size + decimal->fraction.size > 0;
}

// The digit at `index` when the decimal point is left out, or 0 beyond either end.
static unsigned digit_at(const Decimal *decimal, int64_t index) {
  if (index < 0) return 0;
  size_t at = (size_t)index;
  if (at < decimal->whole.size) return (unsigned)(decimal->whole.data[at] - '0');
  at -= decimal->whole.size;
  return at < decimal->fraction.size ? (unsigned)(decimal->fraction.data[at] - '0') : 0;
}

bool json_scaled_parts(Text value, unsigned scale, int64_t *whole, int32_t *billionths) {
  enum { FRACTION_DIGITS = 9 };
  Decimal decimal;
  if (!split_decimal(unquoted(value), &decimal)) return false;
  int64_t written = (int64_t)(decimal.whole.size + decimal.fraction.size);
  int64_t point = (int64_t)decimal.whole.size + decimal.exponent + scale;
  int64_t sum = 0;
  for (int64_t i = 0; i < point && (sum || i < written); i++) {
    if (__builtin_mul_overflow(sum, 10, &sum) ||
        __builtin_add_overflow(sum, digit_at(&decimal, i), &sum)) {
      return false;
    }
  }
  int32_t fraction = 0;
  for (int64_t i = point; i < point + FRACTION_DIGITS; i++) {
    fraction = fraction * 10 + (int32_t)digit_at(&decimal, i);
  }
  *whole = decimal.negative ? -sum : sum;
  *billionths = decimal.negative ? -fraction : fraction;
  return true;
}

static bool scale_any_decimal(Text value, unsigned scale, int64_t *result) {
  int64_t whole;
  int32_t billionths;
  if (!json_scaled_parts(value, scale, &whole, &billionths)) return false;
  int carry = billionths / (BILLION / 2);
  if (carry && llabs(whole) == INT64_MAX) return false;
  *result = whole + carry;
  return true;
}

bool json_scaled_integer(Text value, unsigned scale, int64_t *result) {
  Text text = unquoted(value);
  if (!text.size) return false;
  int64_t number;
  if (json_take_scaled_digits(text.data, scale, &number) != text.data + text.size) {
    return scale_any_decimal(value, scale, result);
  }
  *result = number;
  return true;
}

Value json_number(Text value) {
  Text text = unquoted(value);
  int64_t integer;
  if (text_to_int64(text, &integer)) return integer_value(integer);
  Decimal decimal;
  double real = split_decimal(text, &decimal) ? strtod(text.data, NULL) : NAN;
  return isfinite(real) ? real_value(real) : NULL_VALUE;
}
