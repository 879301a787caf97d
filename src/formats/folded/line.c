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

bool folded_ends_in_number(Text text) { return folded_take_count(&text).type != VALUE_NULL; }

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

// Austin's stacks start with the process and the thread, as in "P12;T7f".
static bool is_from_austin(Text line) {
  if (!starts_like(line, TEXT("P0"))) return false;
  size_t end = 1;
  while (end < line.size && is_digit(line.data[end])) end++;
  return text_starts_with(text_after(line, end), TEXT(";T"));
}

// Austin 3 writes "TIME,IDLE,MEMORY", and Austin 2 "TIME ALLOCATED FREED", where FREED is negative.
bool folded_take_austin_metrics(Text *line, AustinMetrics *metrics) {
  if (!is_from_austin(*line)) return false;
  Text rest = trim_blanks(*line);
  int64_t second;
  int64_t third;
  if (take_last_integer(&rest, ',', &third)) {
    if (!take_last_integer(&rest, ',', &second)) return false;
    *metrics = (AustinMetrics){.is_on_cpu = !second, .memory_delta = third};
  } else {
    if (!take_last_integer(&rest, ' ', &third) || !take_last_integer(&rest, ' ', &second))
      return false;
    *metrics = (AustinMetrics){.memory_delta = saturating_add(second, third)};
  }
  if (!take_last_integer(&rest, ' ', &metrics->microseconds)) return false;
  *line = rest;
  return true;
}

bool folded_parse_comment(Text line, FoldedComment *comment) {
  if (!line.size || *line.data != '#' || (line.size > 1 && !is_blank(line.data[1]))) return false;
  *comment = (FoldedComment){0};
  if (folded_ends_in_number(line) && memchr(line.data, ';', line.size)) return false;
  const char *colon = text_find(line, TEXT(": "));
  if (colon) {
    comment->key = trim_blanks(text_between(line.data + 1, colon));
    comment->value = trim_blanks(text_between(colon + 1, line.data + line.size));
  }
  return true;
}

// Returns `text` from its first time of day on, which is empty if there is none.
static Text from_time_of_day(Text text) {
  while (text.size && !starts_like(text, TEXT("00:00:00"))) text = text_after(text, 1);
  return text;
}

bool folded_is_message(Text names) {
  if (!memchr(names.data, ':', names.size)) return false;
  const char *separator = memchr(names.data, ';', names.size);
  if (!separator) {
    bool is_label = names.data[names.size - 1] == ':' && *names.data >= 'A' && *names.data <= 'Z';
    return is_label || (memchr(names.data, ' ', names.size) && from_time_of_day(names).size);
  }
  // A log has words after its time. A root may end in a time or, as in py-spy, quote a command line
  // that has one. Later frames are not searched, since they may end in lines and columns.
  const char *quote = memchr(names.data, '"', (size_t)(separator - names.data));
  Text message = from_time_of_day(text_between(names.data, quote ? quote : separator));
  return memchr(message.data, ' ', message.size);
}
