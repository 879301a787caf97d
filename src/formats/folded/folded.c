#include "formats/folded/folded.h"

#include "base/id_cache.h"
#include "base/numbers.h"
#include "formats/folded/columns.h"
#include "formats/folded/line.h"
#include "symbols/demangle.h"

// The first frames of a line.
typedef struct {
  size_t end;  // where the last one's name ends
  StackId stack;
} StackPrefix;

// The previous line's stack. Lines are usually sorted, so the next one shares a long prefix with
// it, whose lookups can be skipped.
typedef struct {
  Buffer text;
  Buffer prefixes;  // StackPrefix, by depth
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
  IdCache mangled_frames;
} Reader;

static size_t common_prefix_size(Text a, Text b) {
  size_t limit = min_size(a.size, b.size);
  size_t size = 0;
  while (size + 8 <= limit && load_le64(a.data + size) == load_le64(b.data + size)) size += 8;
  while (size < limit && a.data[size] == b.data[size]) size++;
  return size;
}

// Drops the prefixes that `names` does not share, and returns the longest that is left, or NULL.
static const StackPrefix *keep_shared(PreviousStack *previous, Text names) {
  size_t shared = common_prefix_size(buffer_text(&previous->text), names);
  const StackPrefix *last;
  while ((last = BUFFER_LAST(StackPrefix, &previous->prefixes)) && last->end >= shared) {
    previous->prefixes.size -= sizeof *last;
  }
  previous->text.size = shared;
  buffer_add(&previous->text, text_after(names, shared));
  return last;
}

// Demangling is slow, so its results are cached.
static FrameId find_frame(Reader *reader, Text name) {
  const Reading *reading = reader->reading;
  if (!may_be_mangled(name)) {
    return dictionary_named_frame(builder_dictionary(reading->builder), name, NO_TEXT,
                                  reading->error);
  }
  FrameId *id = id_cache_slot(&reader->mangled_frames, name, reading->error);
  if (id && !*id) *id = reading_frame(reading, &(Frame){.name = name});
  return id ? *id : 0;
}

static StackId find_stack(Reader *reader, Text names) {
  const Reading *reading = reader->reading;
  Buffer *prefixes = &reader->previous.prefixes;
  const StackPrefix *shared = keep_shared(&reader->previous, names);
  StackId stack = shared ? shared->stack : 0;
  for (size_t start = shared ? shared->end + 1 : 0, end; start < names.size; start = end + 1) {
    if (BUFFER_COUNT(StackPrefix, prefixes) == MAX_STACK_FRAMES) {
      lines_warn(&reader->lines, WARNING_DEEP_STACK);
      break;
    }
    const char *separator = memchr(names.data + start, ';', names.size - start);
    end = separator ? (size_t)(separator - names.data) : names.size;
    Text name = {names.data + start, end - start};
    stack = reading_stack(reading, stack, find_frame(reader, name));
    StackPrefix prefix = {end, stack};
    if (!BUFFER_PUSH(prefixes, prefix)) return FAIL_MEMORY(reading->error);
  }
  return buffer_check(&reader->previous.text, reading->error) ? stack : 0;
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
  id_cache_free(&reader.mangled_frames);
  lines_free(lines);
  BUFFERS_FREE(&reader.previous.text, &reader.previous.prefixes, &reader.is_listed);
  return !error_occurred(reading->error);
}
