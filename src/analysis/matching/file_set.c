#include "analysis/matching/file_set.h"

#include <ctype.h>

FileId file_set_add(FileSet *set, Text name, int side, Error *error) {
  FileId id = name.size ? interner_add(&set->names, name, error) : 0;
  FileEntry entry = {0};
  if (id > BUFFER_COUNT(FileEntry, &set->items) && !BUFFER_PUSH(&set->items, entry)) {
    return FAIL_MEMORY(error);
  }
  if (id) file_entry(set, id)->sides |= 1U << side;
  return id;
}

static size_t count_digits(Text text) {
  size_t count = 0;
  while (count < text.size && is_digit(text.data[count])) count++;
  return count;
}

// Bundler and Cargo name a checkout by a hash.
static bool is_hash(Text text) {
  enum { MIN_HASH_LENGTH = 7 };
  size_t count = 0;
  while (count < text.size && hex_digit(text.data[count]) >= 0) count++;
  return count == text.size && count >= MIN_HASH_LENGTH;
}

// Whether `text` starts like "-2", "@v1.2", ".6" or "-6f17d22".
static bool starts_separated_version(Text text) {
  if (*text.data != '-' && *text.data != '@' && *text.data != '.') return false;
  text = text_after(text, 1);
  if (is_hash(text)) return true;
  if (text_starts_with(text, TEXT("v"))) text = text_after(text, 1);
  size_t digits = count_digits(text);
  return digits && (digits == text.size || !isalpha((unsigned char)text.data[digits]));
}

Text without_directory(Text path) {
  size_t start = path.size;
  while (start && path.data[start - 1] != '/' && path.data[start - 1] != '\\') start--;
  return start ? text_after(path, start) : path;
}

Text without_version(Text name) {
  for (size_t i = 0; i < name.size;) {
    Text rest = text_after(name, i);
    size_t digits = count_digits(rest);
    bool is_dotted = digits && digits + 1 < rest.size && rest.data[digits] == '.' &&
                     is_digit(rest.data[digits + 1]);
    if (is_dotted || starts_separated_version(rest)) return (Text){name.data, i};
    i += max_size(digits, 1);
  }
  return name;
}

// "libc-2.31.so" and "libc.so.6" both give "libc".
static Text module_stem(Text name) {
  Text stem = without_version(name);
  const char *extension = stem.size ? memrchr(stem.data, '.', stem.size) : NULL;
  bool is_library =
      extension && text_equal(text_between(extension, stem.data + stem.size), TEXT(".so"));
  return is_library ? text_between(stem.data, extension) : stem;
}

bool match_modules(FileSet *modules, Error *error) {
  Interner stems = {0};
  Buffer tallies = {0};  // CandidateCount, by stem from 1
  for (FileId id = 1; id <= interner_count(&modules->names) && !error_occurred(error); id++) {
    unsigned sides = file_entry(modules, id)->sides;
    Text name = module_stem(interner_key(&modules->names, id));
    uint32_t stem = sides != ON_BOTH && name.size ? interner_add(&stems, name, error) : 0;
    if (stem &&
        (buffer_zero_extend(&tallies, stem * sizeof(CandidateCount)) || FAIL_MEMORY(error))) {
      count_candidate(BUFFER_ITEMS(CandidateCount, &tallies) + stem - 1,
                      sides == ON_NEW ? NEW : BASE, id);
    }
  }
  for (size_t i = 0; i < BUFFER_COUNT(CandidateCount, &tallies); i++) {
    const CandidateCount *tally = BUFFER_ITEMS(CandidateCount, &tallies) + i;
    if (has_unique_match(tally)) {
      file_set_pair(modules, tally->last[NEW], tally->last[BASE]);
    }
  }
  interner_free(&stems);
  buffer_free(&tallies);
  return !error_occurred(error);
}

void file_set_free(FileSet *set) {
  interner_free(&set->names);
  buffer_free(&set->items);
}
