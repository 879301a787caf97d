#include "formats/r/rprofmem.h"

#include "formats/r/stacks.h"

#define PAGE_PREFIX TEXT("new page:")

// Stands for the size of a "new page" record. R allocates pages for small vectors and nodes, and
// does not log their size.
enum { NEW_PAGE = -1 };

typedef struct {
  const Reading *reading;
  RprofStacks stacks;
  ThreadId thread;
  MetricId pages;
} Reader;

static bool take_size(Text *line, int64_t *bytes) {
  if (!text_starts_with(*line, PAGE_PREFIX)) return rprof_take_number(line, TEXT(" :"), bytes);
  *line = text_after(*line, PAGE_PREFIX.size);
  *bytes = NEW_PAGE;
  return true;
}

static bool starts_record(Text line) {
  int64_t bytes;
  return take_size(&line, &bytes);
}

static bool is_record(Text line) {
  int64_t bytes;
  bool has_size = false;
  while (take_size(&line, &bytes)) has_size = true;
  return has_size && (!trim_blanks(line).size || *line.data == '"');
}

bool rprofmem_recognise(const Head *head) {
  Text lines = head_lines(head);
  // One stack can be longer than the head.
  if (!lines.size) return is_record(head->bytes);
  size_t all = 0;
  size_t matching = 0;
  while (lines.size) {
    Text line = take_line(&lines);
    all += trim_blanks(line).size > 0;
    matching += is_record(line);
  }
  return matching && 2 * matching >= all;
}

static void add_record(Reader *reader, int64_t bytes, StackId stack) {
  const Reading *reading = reader->reading;
  if (bytes == NEW_PAGE) {
    if (!reader->pages) reader->pages = reading_metric(reading, "pages", "count");
    Sample sample = {reader->thread, NO_TIME, .stack = stack};
    builder_sample(reading->builder, &sample, reader->pages, integer_value(1), reading->error);
    return;
  }
  Metrics *metrics = builder_metrics(reading->builder);
  if (!metrics->preferred) metrics->preferred = reading_metric(reading, "alloc_bytes", "bytes");
  Allocation allocation = {reader->thread, bytes, .heap = TEXT("large vectors")};
  builder_allocation(reading->builder, NO_TIME, stack, &allocation, reading->error);
}

static void read_line(Reader *reader, Text line) {
  int64_t bytes;
  if (!take_size(&line, &bytes)) {
    rprof_drop_line(&reader->stacks);
    return;
  }
  // Older versions of R omit the line break after an empty stack, so a line may have several
  // records.
  for (int64_t next; take_size(&line, &next); bytes = next) add_record(reader, bytes, 0);
  StackId stack;
  if (rprof_read_stack(&reader->stacks, line, &stack)) add_record(reader, bytes, stack);
}

bool rprofmem_read(const Reading *reading) {
  Reader reader = {reading, rprof_stacks_open(reading, starts_record),
                   .thread = reading_only_thread(reading)};
  while (rprof_next_line(&reader.stacks)) read_line(&reader, reader.stacks.lines.line);
  rprof_stacks_free(&reader.stacks);
  return !error_occurred(reading->error);
}
