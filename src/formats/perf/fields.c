#include "formats/perf/fields.h"

#include "input/json/number.h"
#include "input/lines.h"

// The widths to which perf pads a period and an address, including the blank before them. The width
// identifies a number when nothing else does.
enum { PERIOD_WIDTH = 11, ADDRESS_WIDTH = 17 };

enum { SECOND_DIGITS = 9, MAX_ADDRESS_LENGTH = 16 };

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

static Word last_word(Text text) {
  size_t end = text.size;
  while (end && is_blank(text.data[end - 1])) end--;
  size_t start = end;
  while (start && !is_blank(text.data[start - 1])) start--;
  size_t blanks = start;
  while (blanks && is_blank(text.data[blanks - 1])) blanks--;
  return (Word){{text.data + start, end - start}, end - blanks};
}

static Text before(Text text, Word word) { return text_between(text.data, word.text.data); }

static bool ends_with(Text text, char last) {
  return text.size && text.data[text.size - 1] == last;
}

static Text without_last(Text text) { return (Text){text.data, text.size - 1}; }

static bool parse_integer(Text text, Value *value) {
  int64_t integer;
  if (!text_to_int64(text, &integer)) return false;
  *value = integer_value(integer);
  return true;
}

static bool parse_time(Text word, int64_t *ts) {
  return ends_with(word, ':') && is_digit(*word.data) && memchr(word.data, '.', word.size) &&
         json_scaled_integer(without_last(word), SECOND_DIGITS, ts);
}

static bool parse_cpu(Text word, Value *cpu) {
  return ends_with(word, ']') && *word.data == '[' &&
         parse_integer(text_after(without_last(word), 1), cpu);
}

// Parses "PID/TID", or a tid alone.
static bool parse_ids(Text word, PerfHeading *heading) {
  const char *slash = memchr(word.data, '/', word.size);
  if (!slash) return parse_integer(word, &heading->tid);
  Text pid = text_between(word.data, slash);
  Value tid;
  if (!parse_integer(text_after(word, pid.size + 1), &tid) || !parse_integer(pid, &heading->pid)) {
    return false;
  }
  heading->tid = tid;
  return true;
}

// Whether the word is the mode letters of `-F +misc`, such as K for the kernel.
static bool is_mode(Text word) {
  for (size_t i = 0; i < word.size; i++) {
    if (!strchr("KUHGgMESp", word.data[i])) return false;
  }
  return true;
}

// Parses the command, ids, CPU and mode that start a heading. A command can contain blanks and
// digits, so this parses from the right.
static void parse_thread_fields(Text prefix, PerfHeading *heading) {
  Text rest = prefix;
  Word word = last_word(rest);
  if (is_mode(word.text)) word = last_word(rest = before(rest, word));
  if (parse_cpu(word.text, &heading->cpu)) word = last_word(prefix = rest = before(rest, word));
  if (parse_ids(word.text, heading)) prefix = before(rest, word);
  prefix = trim_blanks(prefix);
  if (prefix.size) heading->command = prefix;
}

static bool is_event(Text word) { return word.size > 1 && ends_with(word, ':'); }

static void parse_after_time(Text rest, PerfHeading *heading) {
  heading->rest = rest;
  Word word = take_word(&rest);
  Text after_first = rest;
  Word second = take_word(&after_first);
  if ((is_event(second.text) || word.width < ADDRESS_WIDTH) &&
      parse_integer(word.text, &heading->period)) {
    heading->rest = rest;
    word = take_word(&rest);
  }
  if (!is_event(word.text) || text_starts_with(word.text, TEXT("PERF_RECORD_"))) return;
  heading->event = without_last(word.text);
  heading->rest = rest;
}

// `perf record --per-thread` records no times.
static bool parse_without_time(Text line, PerfHeading *heading) {
  heading->rest = line;
  for (Word word; (word = take_word(&heading->rest)).text.size;) {
    if (!is_event(word.text) || is_digit(*word.text.data)) continue;
    Text prefix = before(line, word);
    Word period = last_word(prefix);
    if (period.width >= PERIOD_WIDTH && parse_integer(period.text, &heading->period)) {
      prefix = before(prefix, period);
    }
    parse_thread_fields(prefix, heading);
    heading->event = without_last(word.text);
    return heading->command.data && heading->tid.type != VALUE_NULL;
  }
  return false;
}

bool perf_parse_heading(Text line, PerfHeading *heading) {
  *heading = (PerfHeading){.ts = NO_TIME};
  Text rest = line;
  for (Word word; (word = take_word(&rest)).text.size;) {
    int64_t ts;
    if (!parse_time(word.text, &ts)) continue;
    heading->ts = ts;
    parse_thread_fields(before(line, word), heading);
    parse_after_time(rest, heading);
    return true;
  }
  return parse_without_time(line, heading);
}

static inline bool is_hex(char c) { return is_digit(c) || (c >= 'a' && c <= 'f'); }

static bool is_address(Text word) {
  size_t size = 0;
  while (size < word.size && is_hex(word.data[size])) size++;
  return size && size == word.size && size <= MAX_ADDRESS_LENGTH;
}

// If `text` ends in ')', returns the matching '(', provided that it starts a word. Otherwise NULL.
static const char *find_last_group(Text text) {
  size_t depth = 0;
  for (size_t i = ends_with(text, ')') ? text.size : 0; i--;) {
    depth += text.data[i] == ')';
    if (text.data[i] == '(' && !--depth) {
      return !i || is_blank(text.data[i - 1]) ? text.data + i : NULL;
    }
  }
  return NULL;
}

// Finds the last " (/" or " ([". This is the fallback for an object that is followed by more
// fields, or whose path has an unmatched parenthesis.
static const char *find_last_path(Text text) {
  for (size_t end = text.size; end >= 3; end--) {
    const char *at = text.data + end - 3;
    if (at[0] == ' ' && at[1] == '(' && (at[2] == '/' || at[2] == '[')) return at + 1;
  }
  return NULL;
}

// Removes the "(object)" from the end of `text` and returns it. Symbols can contain blanks and
// parentheses too, so this parses from the right.
static Text take_object(Text *text) {
  const char *open = find_last_group(*text);
  if (!open) open = find_last_path(*text);
  const char *close = open ? memrchr(open, ')', (size_t)(text->data + text->size - open)) : NULL;
  if (!close) return NO_TEXT;
  *text = trim_blanks(text_between(text->data, open));
  return text_between(open + 1, close);
}

static Text without_offset(Text symbol) {
  size_t end = symbol.size;
  while (end && is_hex(symbol.data[end - 1])) end--;
  bool has_offset = end > 3 && !memcmp(symbol.data + end - 3, "+0x", 3);
  return has_offset ? (Text){symbol.data, end - 3} : symbol;
}

bool perf_parse_frame(Text line, PerfFrame *frame) {
  Word address = take_word(&line);
  if (!is_address(address.text)) return false;
  Text symbol = trim_blanks(line);
  frame->object = take_object(&symbol);
  frame->symbol = symbol.size ? without_offset(symbol) : address.text;
  return true;
}

// The frame starts at the last address on the line, because `-F +addr` prints a data address first.
PerfFrame perf_take_heading_frame(Text *rest) {
  Text unread = *rest;
  Word last = take_word(&unread);
  bool starts_with_address = last.width >= ADDRESS_WIDTH && is_address(last.text);
  for (Word word; (word = take_word(&unread)).text.size;) {
    if (word.width >= ADDRESS_WIDTH && is_address(word.text)) last = word;
  }
  Text payload = before(*rest, last);
  PerfFrame frame;
  if (!perf_parse_frame(text_after(*rest, payload.size), &frame) ||
      (!starts_with_address && !frame.object.data)) {
    return (PerfFrame){0};
  }
  *rest = payload;
  return frame;
}

bool perf_parse_source_line(Text line, Text *file, int64_t *number) {
  line = trim_blanks(line);
  const char *colon = memrchr(line.data, ':', line.size);
  if (!colon) return false;
  *file = text_between(line.data, colon);
  Text rest = text_after(line, file->size + 1);
  return text_to_int64(take_word(&rest).text, number) && *number > 0 &&
         !text_equal(*file, TEXT("??"));
}
