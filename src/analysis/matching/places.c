#include "analysis/matching/places.h"

#include <ctype.h>

PlaceId places_add(Places *places, Text name, int side, Error *error) {
  PlaceId id = name.size ? interner_add(&places->names, name, error) : 0;
  Place place = {0};
  if (id > BUFFER_COUNT(Place, &places->places) && !BUFFER_PUSH(&places->places, place)) {
    return FAIL_MEMORY(error);
  }
  if (id) place_of(places, id)->sides |= 1U << side;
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

bool match_modules(Places *modules, Error *error) {
  Interner stems = {0};
  Buffer contests = {0};  // Contest, by stem from 1
  for (PlaceId id = 1; id <= interner_count(&modules->names) && !error_occurred(error); id++) {
    unsigned sides = place_of(modules, id)->sides;
    Text name = module_stem(interner_key(&modules->names, id));
    uint32_t stem = sides != ON_BOTH && name.size ? interner_add(&stems, name, error) : 0;
    if (stem && (buffer_zero_extend(&contests, stem * sizeof(Contest)) || FAIL_MEMORY(error))) {
      contest_enter(BUFFER_ITEMS(Contest, &contests) + stem - 1, sides == ON_NEW ? NEW : BASE, id);
    }
  }
  for (size_t i = 0; i < BUFFER_COUNT(Contest, &contests); i++) {
    const Contest *contest = BUFFER_ITEMS(Contest, &contests) + i;
    if (contest_is_decided(contest)) {
      places_pair(modules, contest->last[NEW], contest->last[BASE]);
    }
  }
  interner_free(&stems);
  buffer_free(&contests);
  return !error_occurred(error);
}

void places_free(Places *places) {
  interner_free(&places->names);
  buffer_free(&places->places);
}
