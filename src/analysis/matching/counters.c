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

// Ruby names an anonymous class by its address: "#<Class:0x00007f3a>".
static bool is_ruby_address(Text before, Text number, Text after) {
  return before.size && before.data[before.size - 1] == ':' &&
         text_starts_with(number, TEXT("0x")) && text_starts_with(after, TEXT(">"));
}

// Removes the characters of `set` from the end of `text`, and returns how many there were.
static size_t take_run(Text *text, const char *set) {
  size_t size = text->size;
  while (text->size && text->data[text->size - 1] && strchr(set, text->data[text->size - 1]))
    text->size--;
  return size - text->size;
}

// Rust ends a symbol in a hash that depends on the build: "app::hot::h0123456789abcdef".
static Text without_rust_hash(Text name) {
  enum { HASH_LENGTH = 16 };
  Text stem = name;
  bool has_hash = take_run(&stem, "0123456789abcdef") == HASH_LENGTH && take_run(&stem, "h") == 1;
  Text path = stem;
  return has_hash && take_run(&path, ":") == 2 ? stem : name;
}

// Rails compiles a template to a method whose name ends in a hash and an object's id, which differ
// in every process: "_app_views_index_html_erb__1234567890_4560". A third "_" is a minus sign.
static Text without_template_id(Text name) {
  enum { MIN_HASH_LENGTH = 6 };
  Text stem = name;
  bool has_id = take_run(&stem, "0123456789") && take_run(&stem, "_") == 1 &&
                take_run(&stem, "0123456789") >= MIN_HASH_LENGTH && take_run(&stem, "_") >= 2;
  return has_id ? stem : name;
}

bool mask_counters(Text name, Buffer *out) {
  Text stem = without_template_id(without_rust_hash(name));
  // The JVM numbers a lambda's class as it loads it: "App$$Lambda$14/0x0000000800c03000.run".
  const char *lambda = text_find(stem, TEXT("$$Lambda"));
  size_t copied = 0;
  out->size = 0;
  for (size_t i = 0; i < stem.size; i++) {
    if (!is_digit(stem.data[i])) continue;
    Text before = {stem.data, i};
    Text number = {stem.data + i, number_length(text_after(stem, i))};
    Text after = text_after(stem, i + number.size);
    if ((announces_counter(before) && may_follow_counter(after)) ||
        is_ruby_address(before, number, after) ||
        (lambda && number.data > lambda && strchr("$/.", number.data[-1]))) {
      buffer_add(out, text_after(before, copied));
      buffer_add_char(out, '*');
      copied = i + number.size;
    }
    i += number.size - 1;
  }
  bool has_suffix = stem.size < name.size;
  if (copied || has_suffix) buffer_add(out, text_after(stem, copied));
  if (has_suffix) buffer_add_char(out, '*');
  return copied || has_suffix;
}
