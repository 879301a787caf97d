#include "store/catalog/tags.h"

#include <stdio.h>

// Takes the first tag off `rest`. False if there is none.
static bool next_tag(Text *rest, Text *tag) {
  if (!rest->size) return false;
  const char *comma = memchr(rest->data, ',', rest->size);
  *tag = comma ? text_between(rest->data, comma) : *rest;
  *rest = text_after(*rest, tag->size + (comma != NULL));
  return true;
}

static bool is_valid(Text tag) {
  enum { DELETE = 0x7F };
  if (!tag.size || tag.size > MAX_TAG_LENGTH) return false;
  for (size_t size; tag.size; tag = text_after(tag, size)) {
    unsigned char first = (unsigned char)*tag.data;
    size = utf8_length(tag);
    bool is_c1_control = size == 2 && first == 0xC2 && (unsigned char)tag.data[1] <= 0xA0;
    if (!size || first <= ' ' || first == ',' || first == DELETE || is_c1_control) return false;
  }
  return true;
}

static bool has(const Tags *tags, Text wanted) {
  for (Text rest = text_of(tags->text), tag; next_tag(&rest, &tag);) {
    if (text_equal(tag, wanted)) return true;
  }
  return false;
}

static bool add(Tags *tags, Text tag, Error *error) {
  if (!is_valid(tag)) {
    return FAIL(error, ERROR_USAGE,
                "a tag is 1 to %d bytes of UTF-8 without commas, spaces or control characters",
                MAX_TAG_LENGTH);
  }
  size_t size = strlen(tags->text);
  size_t count = 0;
  for (Text rest = {tags->text, size}, other; next_tag(&rest, &other); count++) {
    if (text_equal(other, tag)) return true;
  }
  if (count == MAX_TAGS) return FAIL(error, ERROR_USAGE, "a trace has at most %d tags", MAX_TAGS);
  snprintf(tags->text + size, sizeof tags->text - size, "%s%.*s", size ? "," : "", (int)tag.size,
           tag.data);
  return true;
}

bool tags_add_list(Tags *tags, Text joined_by_commas, Error *error) {
  for (Text tag; next_tag(&joined_by_commas, &tag);) {
    if (!add(tags, tag, error)) return false;
  }
  return true;
}

bool tags_add_json(Tags *tags, const json_t *array, Error *error) {
  if (!json_is_array(array)) return FAIL(error, ERROR_USAGE, "tags must be an array of strings");
  for (size_t i = 0; i < json_array_size(array); i++) {
    if (!add(tags, text_of(json_string_value(json_array_get(array, i))), error)) return false;
  }
  return true;
}

json_t *tags_to_json(const Tags *tags) {
  json_t *array = json_array();
  for (Text rest = text_of(tags->text), tag; next_tag(&rest, &tag);) {
    if (json_array_append_new(array, json_stringn(tag.data, tag.size)) == 0) continue;
    json_decref(array);
    return NULL;
  }
  return array;
}

bool tags_include(const Tags *tags, const Tags *wanted) {
  for (Text rest = text_of(wanted->text), tag; next_tag(&rest, &tag);) {
    if (!has(tags, tag)) return false;
  }
  return true;
}
