// The blank-separated words of a line of `perf script`. They point into the line and own nothing.
#ifndef TRACED_FORMATS_PERF_WORDS_H
#define TRACED_FORMATS_PERF_WORDS_H

#include "input/lines.h"

// perf pads an address to 16 columns and mostly puts a blank before it. That width tells an
// address from other numbers.
enum { MAX_ADDRESS_LENGTH = 16, ADDRESS_WIDTH = 17 };

typedef struct {
  Text text;     // empty if there is none
  size_t width;  // with the blanks before it
} Word;

static inline Word take_word(Text *text) {
  size_t start = 0;
  while (start < text->size && is_blank(text->data[start])) start++;
  size_t end = start;
  while (end < text->size && !is_blank(text->data[end])) end++;
  Word word = {{text->data + start, end - start}, end};
  *text = text_after(*text, end);
  return word;
}

static inline Word first_word(Text text) { return take_word(&text); }

static inline Text before(Text text, Word word) { return text_between(text.data, word.text.data); }

static inline bool ends_with(Text text, char last) {
  return text.size && text.data[text.size - 1] == last;
}

static inline bool is_hex(char c) { return is_digit(c) || (c >= 'a' && c <= 'f'); }

static inline bool is_address(Text word) {
  size_t size = 0;
  while (size < word.size && is_hex(word.data[size])) size++;
  return size && size == word.size && size <= MAX_ADDRESS_LENGTH;
}

static inline bool is_padded_address(Word word) {
  return word.width >= ADDRESS_WIDTH && is_address(word.text);
}

#endif
