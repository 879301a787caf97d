#include "formats/folded/line.h"

#include "input/json/number.h"
#include "input/lines.h"

Value folded_take_count(Text *line) {
  size_t end = line->size;
  while (end && is_blank(line->data[end - 1])) end--;
  size_t start = end;
  while (start && !is_blank(line->data[start - 1])) start--;
  if (!start || line->data[start] == '"') return NULL_VALUE;
  Value count = json_number((Text){line->data + start, end - start});
  while (start && is_blank(line->data[start - 1])) start--;
  if (count.type != VALUE_NULL) line->size = start;
  return count.type == VALUE_REAL ? simplest_number(count.real) : count;
}

static bool take_last_integer(Text *text, char separator, int64_t *number) {
  size_t start = text->size;
  while (start && text->data[start - 1] != separator) start--;
  if (!start || !text_to_int64(text_after(*text, start), number)) return false;
  text->size = start - 1;
  return true;
}

// Whether `text` starts with `shape`, in which a 0 stands for any digit.
static bool starts_like(Text text, Text shape) {
  if (text.size < shape.size) return false;
  for (size_t i = 0; i < shape.size; i++) {
    if (shape.data[i] == '0' ? !is_digit(text.data[i]) : text.data[i] != shape.data[i])
      return false;
  }
  return true;
}

// Austin's stacks start with the process, as in "P12;T7f". Elsewhere, "1,234,567" is one number.
bool folded_take_austin_metrics(Text *line, AustinMetrics *metrics) {
  Text rest = trim_blanks(*line);
  if (!starts_like(rest, TEXT("P0")) || !take_last_integer(&rest, ',', &metrics->memory_delta) ||
      !take_last_integer(&rest, ',', &metrics->is_idle) ||
      !take_last_integer(&rest, ' ', &metrics->microseconds))
    return false;
  *line = rest;
  return true;
}

bool folded_parse_comment(Text line, FoldedComment *comment) {
  if (!line.size || *line.data != '#' || (line.size > 1 && !is_blank(line.data[1]))) return false;
  *comment = (FoldedComment){0};
  Text names = line;
  bool has_count = folded_take_count(&names).type != VALUE_NULL;
  if (has_count && memchr(names.data, ';', names.size)) return false;
  const char *colon = text_find(line, TEXT(": "));
  if (colon) {
    comment->key = trim_blanks(text_between(line.data + 1, colon));
    comment->value = trim_blanks(text_between(colon + 1, line.data + line.size));
  }
  return true;
}

// Only the first frame is searched, since a later one may end in lines and columns.
bool folded_is_message(Text names) {
  const char *separator = memchr(names.data, ';', names.size);
  Text root = separator ? text_between(names.data, separator) : names;
  if (!separator && root.size && root.data[root.size - 1] == ':' && *root.data >= 'A' &&
      *root.data <= 'Z')
    return true;
  const char *colon = memchr(root.data, ':', root.size);
  if (!colon || !memchr(root.data, ' ', root.size)) return false;
  for (; root.size; root = text_after(root, 1)) {
    if (starts_like(root, TEXT("00:00:00"))) return true;
  }
  return false;
}
