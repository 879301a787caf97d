#include "store/catalog/tags.h"

#include <stdio.h>

#include "input/json/scan.h"
#include "input/json/small_json.h"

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

static bool has(Text tags, Text wanted) {
  for (Text tag; next_tag(&tags, &tag);) {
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

bool tags_add_json(Tags *tags, Text array, Error *error) {
  if (!json_is_array(array)) return FAIL(error, ERROR_USAGE, "tags must be an array of strings");
  for (JsonItems items = json_items(array); json_next_item(&items);) {
    char tag[2 * MAX_TAG_LENGTH];  // so that a tag that is cut to fit is still too long
    if (!add(tags, small_json_string(items.value, tag, sizeof tag), error)) return false;
  }
  return true;
}

bool tags_edit(Tags *tags, const TagEdit *edit, Error *error) {
  Tags edited = {0};
  for (Text rest = text_of(tags->text), tag; next_tag(&rest, &tag);) {
    if (!has(text_of(edit->removed.text), tag) && !add(&edited, tag, error)) return false;
  }
  if (!tags_add_list(&edited, text_of(edit->added.text), error)) return false;
  *tags = edited;
  return true;
}

void tags_put_json(const Tags *tags, JsonWriter *json, const char *key) {
  json_begin_array(json, key);
  for (Text rest = text_of(tags->text), tag; next_tag(&rest, &tag);) json_put_text(json, NULL, tag);
  json_end_array(json);
}

bool tags_include(Text tags, Text wanted) {
  for (Text tag; next_tag(&wanted, &tag);) {
    if (!has(tags, tag)) return false;
  }
  return true;
}

Text tags_find_value(Text tags, Text key) {
  Text value = NO_TEXT;
  for (Text tag; next_tag(&tags, &tag);) {
    if (tag.size > key.size && text_starts_with(tag, key) && tag.data[key.size] == '=') {
      value = text_after(tag, key.size + 1);
    }
  }
  return value;
}
