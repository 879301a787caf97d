#include "analysis/matching/counters.h"

#include <ctype.h>
#include <strings.h>

static bool ends_in_word(Text text, Text word) {
  if (text.size < word.size) return false;
  size_t start = text.size - word.size;
  return !strncasecmp(text.data + start, word.data, word.size) &&
         (!start || !isalnum((unsigned char)text.data[start - 1]));
}

// Other numbers tell functions apart, as in "sha256", "func1" and "Linear_0".
static bool announces_counter(Text before) {
  static const char *const WORDS[] = {"step ",  "iteration ", "iter ",    "epoch ",
                                      "batch ", "frame ",     "process ", "thread ("};
  if (before.size < 2) return false;
  // Julia numbers its closures in names that start with "#".
  if (before.data[before.size - 1] == '#') return before.data[0] != '#';
  for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
    if (ends_in_word(before, text_of(WORDS[i]))) return true;
  }
  return false;
}

// C++ numbers its lambdas as "{lambda()#1}".
static bool may_follow_counter(Text after) {
  return !after.size || (*after.data && strchr(" :),]/", *after.data));
}

static size_t number_length(Text text) {
  bool is_hex = text_starts_with(text, TEXT("0x"));
  size_t end = is_hex ? 2 : 0;
  while (end < text.size && (is_hex ? hex_digit(text.data[end]) >= 0 : is_digit(text.data[end]))) {
    end++;
  }
  return end;
}

bool mask_counters(Text name, Buffer *out) {
  size_t copied = 0;
  out->size = 0;
  for (size_t i = 0; i < name.size; i++) {
    if (!is_digit(name.data[i])) continue;
    size_t end = i + number_length(text_after(name, i));
    if (announces_counter((Text){name.data, i}) && may_follow_counter(text_after(name, end))) {
      buffer_append(out, name.data + copied, i - copied);
      buffer_add_char(out, '*');
      copied = end;
    }
    i = end - 1;
  }
  if (copied) buffer_add(out, text_after(name, copied));
  return copied > 0;
}
