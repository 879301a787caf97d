#include "formats/folded/folded.h"

#include "formats/folded/columns.h"
#include "formats/folded/line.h"

// The previous line's stack. Lines are usually sorted, so the next one shares a long prefix with
// it, whose lookups can be skipped.
typedef struct {
  Buffer text;
  Buffer stacks;  // StackId of each prefix of `text`, by depth
} PreviousStack;

typedef struct {
  const Reading *reading;
  LineReader lines;
  FoldedColumns columns;
  PreviousStack previous;
  Buffer is_listed;  // bool, by StackId: whether a difference has had a line for the stack
  Sample sample;
  MetricId samples;
  MetricId samples_before;
} Reader;

static StackId find_stack(Reader *reader, Text names) {
  const Reading *reading = reader->reading;
  PreviousStack *previous = &reader->previous;
  Dictionary *dictionary = builder_dictionary(reading->builder);
  StackId stack = 0;
  size_t depth = 0;
  bool is_shared = true;
  for (size_t start = 0, end; start < names.size; start = end + 1, depth++) {
    if (depth == MAX_STACK_FRAMES) {
      lines_warn(&reader->lines, WARNING_DEEP_STACK);
      break;
    }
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

static void add_value(Reader *reader, MetricId metric, Value value) {
  builder_sample(reader->reading->builder, &reader->sample, metric, value, reader->reading->error);
}

// The columns were decided from the head alone. A stack that repeats later puts that in doubt.
static void check_is_new(Reader *reader, StackId stack) {
  Buffer *is_listed = &reader->is_listed;
  if (stack >= is_listed->size && !buffer_zero_extend(is_listed, (size_t)stack + 1)) {
    (void)FAIL_MEMORY(reader->reading->error);
    return;
  }
  if (is_listed->data[stack]) lines_warn(&reader->lines, WARNING_AMBIGUOUS_COUNT);
  is_listed->data[stack] = true;
}

static bool read_counts(Reader *reader, Text line) {
  Value count = folded_take_count(&line);
  Value before = reader->columns.is_difference ? folded_take_count(&line) : count;
  if (before.type == VALUE_NULL) return false;
  if (!memchr(line.data, ';', line.size) && folded_is_message(line)) return false;
  reader->sample.stack = find_stack(reader, line);
  add_value(reader, reader->samples, count);
  if (!reader->columns.is_difference) return true;
  add_value(reader, reader->samples_before, before);
  if (!reader->columns.is_explicit) check_is_new(reader, reader->sample.stack);
  return true;
}

// `samples` gets the microseconds, as it does in Austin's other modes.
static bool read_austin_metrics(Reader *reader, Text line) {
  const Reading *reading = reader->reading;
  AustinMetrics metrics;
  if (!folded_take_austin_metrics(&line, &metrics)) return false;
  reader->sample.stack = find_stack(reader, line);
  Value time = integer_value(metrics.microseconds);
  add_value(reader, reader->samples, time);
  if (metrics.is_on_cpu)
    add_value(reader, reading_metric(reading, "samples_on_cpu", "count"), time);
  if (metrics.memory_delta) {
    add_value(reader, reading_metric(reading, "memory_delta", "bytes"),
              integer_value(metrics.memory_delta));
  }
  return true;
}

// A comment that ends in a count could be a stack of one frame, so it is not dropped silently.
static bool read_comment(Reader *reader, Text line, const FoldedComment *comment) {
  if (!comment->key.data) return !folded_ends_in_number(line);
  builder_metadata(reader->reading->builder, comment->key, text_value(comment->value),
                   reader->reading->error);
  return true;
}

// Returns false if the line does not fit the format.
static bool read_line(Reader *reader, Text line) {
  Text content = trim_blanks(line);
  if (!content.size) return true;
  if (memchr(content.data, '\r', content.size)) return false;  // several lines
  FoldedComment comment;
  if (folded_parse_comment(line, &comment)) return read_comment(reader, line, &comment);
  return read_austin_metrics(reader, line) || read_counts(reader, line);
}

static FoldedColumns find_columns(const Reading *reading) {
  Window *input = reading->input;
  Head head;
  if (!head_fill(&head, input, reading->error)) return (FoldedColumns){0};
  FoldedColumns columns = folded_columns(head_lines(&head), reading->error);
  if (columns.is_guess)
    warnings_add(reading->warnings, WARNING_AMBIGUOUS_COUNT, window_offset(input));
  return columns;
}

bool folded_read(const Reading *reading) {
  Reader reader = {reading, reading_lines(reading), find_columns(reading),
                   .sample = {.thread = reading_only_thread(reading), .ts = NO_TIME},
                   .samples = reading_metric(reading, "samples", "count")};
  if (reader.columns.is_difference)
    reader.samples_before = reading_metric(reading, "samples_before", "count");
  LineReader *lines = &reader.lines;
  while (lines_next(lines, reading->error)) {
    if (!read_line(&reader, lines->line))
      lines_warn(lines, lines->is_unterminated ? WARNING_TRUNCATED : WARNING_BAD_LINE);
  }
  lines_free(lines);
  BUFFERS_FREE(&reader.previous.text, &reader.previous.stacks, &reader.is_listed);
  return !error_occurred(reading->error);
}
