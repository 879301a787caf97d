#include "formats/perf/heading.h"

#include <time.h>

#include "formats/perf/words.h"
#include "input/json/number.h"

// perf pads a period to 10 columns, and Linux cuts a thread's name to 15 bytes.
enum { PERIOD_WIDTH = 10, MAX_COMMAND_LENGTH = 15 };

// perf prints times in microseconds or nanoseconds.
enum { MIN_TIME_DECIMALS = 6, SECOND_DIGITS = 9, NS_PER_SECOND = 1000000000 };

static Word last_word(Text text) {
  size_t end = text.size;
  while (end && is_blank(text.data[end - 1])) end--;
  size_t start = end;
  while (start && !is_blank(text.data[start - 1])) start--;
  size_t blanks = start;
  while (blanks && is_blank(text.data[blanks - 1])) blanks--;
  return (Word){{text.data + start, end - start}, end - blanks};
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

// Parses "2026-01-02 03:04:05.000100". perf prints no time zone, so it is taken as UTC.
static int64_t parse_time_of_day(Text text) {
  char minute[sizeof "2026-01-02 03:04:"] = {0};
  if (text.size < sizeof minute) return NO_TIME;
  memcpy(minute, text.data, sizeof minute - 1);
  Text seconds = text_after(text, sizeof minute - 1);
  if (seconds.size > 1 && *seconds.data == '0') seconds = text_after(seconds, 1);
  struct tm date = {0};
  int64_t ns;
  if (!strptime(minute, "%Y-%m-%d %H:%M:", &date) ||
      !json_scaled_integer(seconds, SECOND_DIGITS, &ns)) {
    return NO_TIME;
  }
  return saturating_add(saturating_multiply(timegm(&date), NS_PER_SECOND), ns);
}

// If `prefix` ends in the date and time of `-F +tod`, removes them and returns them.
static Text take_time_of_day(Text *prefix, Word last) {
  Text clock = last.text;
  if (clock.size < sizeof "03:04:05" || clock.data[2] != ':' || clock.data[5] != ':')
    return NO_TEXT;
  Word date = last_word(before(*prefix, last));
  if (date.text.size != strlen("2026-01-02") || date.text.data[4] != '-') return NO_TEXT;
  *prefix = before(*prefix, date);
  return text_between(date.text.data, clock.data + clock.size);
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

// Parses the fields that come before the time. A command can contain blanks and digits, so this
// parses from the right.
static void parse_before_time(Text prefix, PerfHeading *heading) {
  Word word = last_word(prefix);
  Text time_of_day = take_time_of_day(&prefix, word);
  if (time_of_day.data) {
    if (heading->ts == NO_TIME) heading->ts = parse_time_of_day(time_of_day);
    word = last_word(prefix);
  }
  Text rest = prefix;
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
  if ((is_event(first_word(rest).text) || word.width < ADDRESS_WIDTH) &&
      parse_integer(word.text, &heading->period)) {
    heading->rest = rest;
    word = take_word(&rest);
  }
  if (!is_event(word.text) || text_starts_with(word.text, TEXT("PERF_RECORD_"))) return;
  heading->event = without_last(word.text);
  heading->rest = rest;
}

// A thread can be given any name, including one with words that look like a time or an event.
static bool may_be_in_command(Text line, Word word) {
  return before(trim_blanks(line), word).size + word.text.size <= MAX_COMMAND_LENGTH;
}

static bool is_surely_time(Text line, Word time) {
  const char *point = memchr(time.text.data, '.', time.text.size);
  size_t decimals = (size_t)(time.text.data + time.text.size - point) - strlen(".:");
  return decimals >= MIN_TIME_DECIMALS || !may_be_in_command(line, time);
}

static bool parse_with_time(Text line, PerfHeading *heading) {
  bool is_found = false;
  Text rest = line;
  for (Word word; (word = take_word(&rest)).text.size;) {
    int64_t ts;
    if (parse_time(word.text, &ts)) {
      *heading = (PerfHeading){.ts = ts};
      parse_before_time(before(line, word), heading);
      parse_after_time(rest, heading);
      if (is_surely_time(line, word)) return true;
      is_found = heading->tid.type != VALUE_NULL || heading->event.data ||
                 !trim_blanks(heading->rest).size;
    } else if (is_found && is_event(word.text) && !may_be_in_command(line, word)) {
      break;
    }
  }
  return is_found;
}

// Parses the fields up to the period, in a heading that has no time to mark where they end.
static PerfHeading parse_untimed_fields(Text prefix, Text rest) {
  PerfHeading heading = {.ts = NO_TIME, .rest = rest};
  Word period = last_word(prefix);
  if (period.width >= PERIOD_WIDTH && parse_integer(period.text, &heading.period)) {
    prefix = before(prefix, period);
  }
  parse_before_time(prefix, &heading);
  return heading;
}

// Whether the text around the event is laid out as only perf does it. Many other words end in a
// colon too.
static bool has_perf_layout(const PerfHeading *heading) {
  Word next = first_word(heading->rest);
  return heading->period.type != VALUE_NULL || heading->ts != NO_TIME || is_padded_address(next) ||
         (!next.text.size && next.width);
}

// `perf record --per-thread` records no times.
static bool parse_without_time(Text line, PerfHeading *heading) {
  bool is_found = false;
  bool is_first = true;
  Text rest = line;
  for (Word word; (word = take_word(&rest)).text.size;) {
    if (!is_event(word.text) || is_digit(*word.text.data)) continue;
    PerfHeading candidate = parse_untimed_fields(before(line, word), rest);
    candidate.event = without_last(word.text);
    bool has_thread = candidate.command.data && candidate.tid.type != VALUE_NULL;
    if ((is_first && has_thread) || has_perf_layout(&candidate)) {
      *heading = candidate;
      is_found = true;
    }
    if (!may_be_in_command(line, word)) break;
    is_first = false;
  }
  return is_found;
}

bool perf_parse_heading(Text line, PerfHeading *heading) {
  return parse_with_time(line, heading) || parse_without_time(line, heading);
}

bool perf_parse_bare_heading(Text line, PerfHeading *heading) {
  Text rest = line;
  Text unread = line;
  for (Word word; (word = take_word(&unread)).text.size && !is_padded_address(word);) rest = unread;
  *heading = parse_untimed_fields(text_between(line.data, rest.data), rest);
  // perf puts a blank after every field, so `rest` is empty only if the line has been trimmed.
  return heading->command.size <= MAX_COMMAND_LENGTH &&
         (rest.size || heading->tid.type != VALUE_NULL);
}
