// Takes the little-endian fields of a record or a header section, one after the other. A field past
// the end reads as 0 or empty and sets `is_short`, so the caller checks once. It owns nothing.
#ifndef TRACED_FORMATS_PERF_DATA_FIELDS_H
#define TRACED_FORMATS_PERF_DATA_FIELDS_H

#include "base/numbers.h"
#include "base/text.h"

enum { WORD = sizeof(uint64_t) };

typedef struct {
  Text rest;
  bool is_short;
} Fields;

static inline Fields fields_of(Text bytes) { return (Fields){.rest = bytes}; }

static inline Text take_bytes(Fields *fields, uint64_t size) {
  Text bytes = {fields->rest.data, size};
  if (size > fields->rest.size) {
    fields->is_short = true;
    fields->rest.size = bytes.size = 0;
  }
  assert(bytes.data || !bytes.size);
  if (bytes.size) fields->rest = text_after(fields->rest, bytes.size);
  return bytes;
}

static inline Text take_words(Fields *fields, uint64_t count) {
  return take_bytes(fields, count > UINT32_MAX ? UINT64_MAX : count * WORD);
}

static inline uint32_t take_u32(Fields *fields) {
  Text bytes = take_bytes(fields, sizeof(uint32_t));
  return bytes.size ? load_le32(bytes.data) : 0;
}

static inline uint64_t take_u64(Fields *fields) {
  Text bytes = take_bytes(fields, WORD);
  return bytes.size ? load_le64(bytes.data) : 0;
}

static inline Text before_nul(Text bytes) {
  return bytes.data ? (Text){bytes.data, strnlen(bytes.data, bytes.size)} : NO_TEXT;
}

// Takes a string and the NUL that ends it.
static inline Text take_c_string(Fields *fields) {
  return before_nul(take_bytes(fields, before_nul(fields->rest).size + 1));
}

// Takes a string that follows its size, which includes padding.
static inline Text take_sized_string(Fields *fields) {
  return before_nul(take_bytes(fields, take_u32(fields)));
}

static inline size_t word_count(Text words) { return words.size / WORD; }

static inline uint64_t word_at(Text words, size_t index) {
  return load_le64(words.data + index * WORD);
}

#endif
