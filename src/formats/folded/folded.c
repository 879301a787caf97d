#include "formats/folded/folded.h"

#include "formats/refusals.h"
#include "input/json/number.h"

// Removes the count from the end of `line`, with the blanks around it, and returns it. Returns
// NULL_VALUE if the line does not end in a number.
static Value take_count(Text *line) {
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

// Returns the fraction of the non-blank lines that end in at least `counts` numbers.
static double fraction_with_counts(Text lines, int counts) {
  size_t all = 0;
  size_t matching = 0;
  while (lines.size) {
    Text line = take_line(&lines);
    all += trim_blanks(line).size > 0;
    int found = 0;
    while (found < counts && take_count(&line).type != VALUE_NULL) found++;
    matching += found == counts;
  }
  return all ? (double)matching / (double)all : 0;
}

bool folded_recognise(const Head *head) {
  Text start = {head->bytes.data, min_size(head->bytes.size, 256)};
  if (text_find(start, TEXT("\0")) || is_callgrind(head->bytes)) return false;
  Text lines = head_lines(head);
  // Truncated JSON can end in a number too. If the text seems to have keys, every line must match.
  if (text_find(start, TEXT("\":"))) {
    return lines.size && lines.data[lines.size - 1] == '\n' && !text_find(lines, TEXT("\"ph\":")) &&
           fraction_with_counts(lines, 1) == 1;
  }
  // One stack can be longer than the head.
  if (!lines.size) return *start.data != '<' && text_find(start, TEXT(";"));
  return fraction_with_counts(lines, 1) > 0.5;
}

// difffolded.pl writes two counts, before and after. A frame's name may also end in a number, as in
// "Thread 1", so this requires several lines, all of which end in two numbers.
static bool is_differential(Window *input, Error *error) {
  enum { MIN_LINES = 4 };
  window_fill(input, HEAD_SIZE, error);
  Head head = {.bytes = {input->at, min_size(window_size(input), HEAD_SIZE)}};
  Text lines = head_lines(&head);
  Text rest = lines;
  int count = 0;
  while (count < MIN_LINES && take_line(&rest).size) count++;
  return count == MIN_LINES && fraction_with_counts(lines, 2) == 1;
}

// The previous line's stack. Lines are usually sorted, so the next one shares a long prefix with
// it, whose lookups can be skipped.
typedef struct {
  Buffer text;
  Buffer stacks;  // StackId of each prefix of `text`, by depth
} PreviousStack;

static StackId find_stack(const Reading *reading, Text names, PreviousStack *previous) {
  Dictionary *dictionary = builder_dictionary(reading->builder);
  StackId stack = 0;
  size_t depth = 0;
  bool is_shared = true;
  for (size_t start = 0, end; start < names.size; start = end + 1, depth++) {
    const char *separator = memchr(names.data + start, ';', names.size - start);
    end = separator ? (size_t)(separator - names.data) : names.size;
    is_shared = is_shared && separator && end < previous->text.size &&
                !memcmp(previous->text.data + start, names.data + start, end + 1 - start);
    if (is_shared) {
      stack = BUFFER_ITEMS(StackId, &previous->stacks)[depth];
      continue;
    }
    Text name = {names.data + start, end - start};
    stack = reading_stack(reading, stack,
                          dictionary_named_frame(dictionary, name, NO_TEXT, reading->error));
    previous->stacks.size = depth * sizeof stack;
    if (!BUFFER_PUSH(&previous->stacks, stack)) return FAIL_MEMORY(reading->error);
  }
  previous->text.size = 0;
  return buffer_add(&previous->text, names) ? stack : FAIL_MEMORY(reading->error);
}

bool folded_read(const Reading *reading) {
  Error *error = reading->error;
  MetricId samples = reading_metric(reading, "samples", "count");
  MetricId before = is_differential(reading->input, error)
                        ? reading_metric(reading, "samples_before", "count")
                        : 0;
  Sample sample = {.thread = reading_only_thread(reading), .ts = NO_TIME};
  LineReader lines = reading_lines(reading);
  PreviousStack previous = {0};
  while (lines_next(&lines, error)) {
    Text names = lines.line;
    if (!trim_blanks(names).size) continue;
    Value count = take_count(&names);
    Value count_before = before ? take_count(&names) : count;
    bool is_several_lines = memchr(names.data, '\r', names.size);
    if (count_before.type == VALUE_NULL || is_several_lines) {
      lines_warn(&lines, lines.is_unterminated ? WARNING_TRUNCATED : WARNING_BAD_LINE);
      continue;
    }
    sample.stack = find_stack(reading, names, &previous);
    builder_sample(reading->builder, &sample, samples, count, error);
    if (before) builder_sample(reading->builder, &sample, before, count_before, error);
  }
  lines_free(&lines);
  BUFFERS_FREE(&previous.text, &previous.stacks);
  return !error_occurred(error);
}
