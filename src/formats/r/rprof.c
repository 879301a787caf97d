#include "formats/r/rprof.h"

#include <stdio.h>

#include "formats/r/stacks.h"

#define INTERVAL_KEY TEXT("sample.interval=")
#define FILE_PREFIX TEXT("#File ")

// R's heaps, in the order in which a sample lists their sizes.
static const struct {
  const char *name;
  int64_t unit;  // in bytes
} HEAPS[] = {{"small vectors", 8}, {"large vectors", 8}, {"nodes", 1}};

enum { HEAP_COUNT = COUNT_OF(HEAPS) };

typedef struct {
  int64_t levels[HEAP_COUNT];  // in bytes
  int64_t duplications;        // since the previous sample
} Memory;

typedef struct {
  const Reading *reading;
  RprofStacks stacks;
  Sample sample;  // the latest sample; its time is the sum of the intervals so far
  MetricId samples;
  MetricId time;
  MetricId duplications;
  TrackId counters[HEAP_COUNT];
  int64_t run_count;

  // The state of the current run.
  int64_t interval;
  bool has_memory;
  Memory memory;
} Reader;

typedef struct {
  Text text;
  int64_t interval;
  bool follows_damage;  // the header was appended to a line that a crash had truncated
} Header;

static bool take_suffix(Text *text, Text suffix) {
  bool found =
      text->size >= suffix.size && text_equal(text_after(*text, text->size - suffix.size), suffix);
  if (found) text->size -= suffix.size;
  return found;
}

static bool parse_header(Text line, Header *header) {
  line = trim_blanks(line);
  Text before = line;
  while (before.size && is_digit(before.data[before.size - 1])) before.size--;
  Text digits = text_after(line, before.size);
  int64_t microseconds;
  if (!take_suffix(&before, INTERVAL_KEY) || !text_to_int64(digits, &microseconds)) return false;
  take_suffix(&before, TEXT("line profiling: "));
  take_suffix(&before, TEXT("GC profiling: "));
  take_suffix(&before, TEXT("memory profiling: "));
  *header =
      (Header){text_after(line, before.size), saturating_multiply(microseconds, 1000), before.size};
  return true;
}

bool rprof_recognise(const Head *head) {
  Text lines = head_lines(head);
  Text first = NO_TEXT;
  while (lines.size && !first.size) first = trim_blanks(take_line(&lines));
  Header header;
  return first.size && parse_header(first, &header) && !header.follows_damage;
}

static bool take_memory(Text *line, Memory *memory) {
  if (!text_starts_with(*line, TEXT(":"))) return false;
  Text rest = text_after(*line, 1);
  for (size_t i = 0; i < HEAP_COUNT; i++) {
    if (!rprof_take_number(&rest, TEXT(":"), &memory->levels[i])) return false;
    memory->levels[i] *= HEAPS[i].unit;
  }
  if (!rprof_take_number(&rest, TEXT(":"), &memory->duplications)) return false;
  *line = rest;
  return true;
}

static bool starts_record(Text line) {
  Memory memory;
  Header header;
  return rprof_starts_stack(line) || text_starts_with(line, FILE_PREFIX) ||
         take_memory(&line, &memory) || parse_header(line, &header);
}

static void start_run(Reader *reader, const Header *header) {
  if (header->follows_damage) lines_warn(&reader->stacks.lines, WARNING_BAD_LINE);
  reader->interval = header->interval;
  reader->has_memory = false;
  rprof_forget_files(&reader->stacks);
  char key[32];
  snprintf(key, sizeof key, "run %lld", (long long)++reader->run_count);
  builder_metadata(reader->reading->builder, text_of(key), text_value(header->text),
                   reader->reading->error);
}

static void prepare_for_memory(Reader *reader) {
  const Reading *reading = reader->reading;
  Topology *topology = builder_topology(reading->builder);
  ProcessId process = topology_process(topology, NULL_VALUE, reading->error);
  for (size_t i = 0; i < HEAP_COUNT; i++) {
    StringId name = dictionary_string(topology->dictionary, text_of(HEAPS[i].name), reading->error);
    reader->counters[i] = topology_track(topology, TRACK_COUNTER, process, name, reading->error);
  }
  reader->duplications = reading_metric(reading, "duplications", "count");
}

// As in summaryRprof, a sample is charged each heap's growth since the previous sample of its run.
static void add_memory(Reader *reader, const Memory *memory) {
  Builder *builder = reader->reading->builder;
  Error *error = reader->reading->error;
  const Sample *sample = &reader->sample;
  if (!reader->duplications) prepare_for_memory(reader);
  builder_sample(builder, sample, reader->duplications, integer_value(memory->duplications), error);
  for (size_t i = 0; i < HEAP_COUNT; i++) {
    builder_counter(builder, reader->counters[i], sample->ts, integer_value(memory->levels[i]),
                    error);
    int64_t growth = memory->levels[i] - reader->memory.levels[i];
    if (!reader->has_memory || growth <= 0) continue;
    Allocation allocation = {sample->thread, growth, .heap = text_of(HEAPS[i].name)};
    builder_allocation(builder, sample->ts, sample->stack, &allocation, error);
  }
  reader->memory = *memory;
  reader->has_memory = true;
}

// R drops the remaining (outer) frames once its line buffer is nearly full.
static bool may_be_truncated(Text line) {
  enum { NEARLY_FULL = 10000, BUFFER_SIZE = 10500 };
  return line.size >= NEARLY_FULL && line.size < BUFFER_SIZE;
}

static void read_sample(Reader *reader, Text line) {
  const Reading *reading = reader->reading;
  Sample *sample = &reader->sample;
  if (may_be_truncated(line)) lines_warn(&reader->stacks.lines, WARNING_CUT_STACK);
  Memory memory;
  bool has_memory = take_memory(&line, &memory);
  if (!rprof_read_stack(&reader->stacks, line, &sample->stack)) return;
  sample->ts = saturating_add(sample->ts, reader->interval);
  const SampleValue values[] = {{reader->samples, {1, false}},
                                {reader->time, {reader->interval, false}}};
  builder_sample_values(reading->builder, sample, values, COUNT_OF(values), reading->error);
  if (has_memory) add_memory(reader, &memory);
}

bool rprof_read(const Reading *reading) {
  Reader reader = {reading, rprof_stacks_open(reading, starts_record),
                   .sample = {.thread = reading_only_thread(reading)}};
  reader.samples = reading_metric(reading, "samples", "count");
  reader.time = reading_metric(reading, "time", "ns");
  builder_expect_sorted_samples(reading->builder);  // intervals are never negative
  while (rprof_next_line(&reader.stacks)) {
    Text line = reader.stacks.lines.line;
    Header header;
    if (text_starts_with(line, FILE_PREFIX)) {
      rprof_read_file(&reader.stacks, text_after(line, FILE_PREFIX.size));
    } else if (parse_header(line, &header)) {
      start_run(&reader, &header);
    } else {
      read_sample(&reader, line);
    }
  }
  rprof_stacks_free(&reader.stacks);
  return !error_occurred(reading->error);
}
