#include "formats/head.h"

#include "input/json/scan.h"

static Text skip_space(Text text) {
  while (text.size && json_is_space(*text.data)) text = text_after(text, 1);
  return text;
}

// If `text` starts with `c`, consumes it and the white space after it.
static bool take_char(Text *text, char c) {
  if (!text->size || *text->data != c) return false;
  *text = skip_space(text_after(*text, 1));
  return true;
}

// Consumes and returns the text before the next `stop` or closing bracket, ignoring those inside
// strings and nested brackets.
static Text take_until(Text *text, char stop) {
  size_t depth = 0;
  bool in_string = false;
  size_t size = 0;
  for (; size < text->size; size++) {
    char c = text->data[size];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      size += c == '\\' && size + 1 < text->size;
    } else if (c == '[' || c == '{') {
      depth++;
    } else if (c == ']' || c == '}' ? !depth-- : c == stop && !depth) {
      break;
    }
  }
  Text taken = {text->data, size};
  *text = text_after(*text, size);
  return taken;
}

size_t bracketed_size(Text text) {
  Text rest = text_after(text, 1);
  size_t inner_size = take_until(&rest, '}').size;
  return rest.size ? inner_size + 2 : 0;
}

void head_open(Head *head, Text bytes, bool is_whole) {
  *head = (Head){.bytes = bytes, .is_whole = is_whole};
  Text rest = skip_space(bytes);
  if (!take_char(&rest, '{')) return;
  while (head->member_count < MAX_HEAD_MEMBERS) {
    while (take_char(&rest, ',')) continue;
    if (!json_is_string(rest)) return;
    Text key = text_after(take_until(&rest, ':'), 1);
    const char *key_end = memchr(key.data, '"', key.size);
    if (!key_end || !take_char(&rest, ':')) return;
    head->keys[head->member_count] = text_between(key.data, key_end);
    head->values[head->member_count++] = take_until(&rest, ',');
  }
}

Text head_member(const Head *head, const char *key) {
  for (size_t i = 0; i < head->member_count; i++) {
    if (text_equal(head->keys[i], text_of(key))) return head->values[i];
  }
  return NO_TEXT;
}

bool head_member_starts(const Head *head, const char *key, const char *start) {
  Text value = head_member(head, key);
  for (; *start && value.size; start++) {
    bool is_number = *start == '#' && (is_digit(*value.data) || *value.data == '-');
    if (!is_number && *value.data != *start) break;
    value = skip_space(text_after(value, 1));
  }
  return !*start;
}

bool head_member_holds(const Head *head, const char *key, const char *inner_key) {
  Text value = head_member(head, key);
  Text wanted = text_of(inner_key);
  for (const char *found; value.size && (found = text_find(value, wanted));) {
    bool is_quoted = found > value.data && found[-1] == '"';
    value = text_after(value, (size_t)(found - value.data) + wanted.size);
    if (is_quoted && take_char(&value, '"') && take_char(&value, ':')) return true;
  }
  return false;
}

Text head_lines(const Head *head) {
  Text lines = head->bytes;
  while (!head->is_whole && lines.size && lines.data[lines.size - 1] != '\n') lines.size--;
  return lines;
}

bool head_fill(Head *head, Window *input, Error *error) {
  if (!window_fill(input, HEAD_SIZE + 1, error)) return false;
  size_t size = min_size(window_size(input), HEAD_SIZE);
  head_open(head, (Text){input->at, size}, size == window_size(input));
  return true;
}
