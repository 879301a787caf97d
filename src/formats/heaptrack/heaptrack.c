#include "formats/heaptrack/heaptrack.h"

#include "base/limits.h"
#include "formats/heaptrack/heap.h"
#include "formats/heaptrack/stacks.h"

enum { MAX_DIGITS = 16, FIRST_WITH_SIZED_STRINGS = 3, MAX_FILE_VERSION = 3, NS_IN_MS = 1000000 };

// Leaves room for a nanosecond for each event.
static const uint64_t MAX_CLOCK_MS = INT64_MAX / 2 / NS_IN_MS;

typedef struct {
  const Reading *reading;
  LineReader lines;
  HeaptrackStacks stacks;
  HeaptrackHeap heap;
  ProcessId process;
  uint64_t file_version;
  int64_t page_size;
  Buffer numbers;  // uint64_t: those of the current line
  Buffer command;
  bool is_in_command;  // an argument may have line breaks
  bool has_footer;
} Reader;

// Removes a space and a hexadecimal number from `text`.
static bool take_number(Text *text, uint64_t *number) {
  if (!text_starts_with(*text, TEXT(" "))) return false;
  size_t size = 1;
  *number = 0;
  for (int digit; size < text->size && (digit = hex_digit(text->data[size])) >= 0; size++)
    *number = *number << 4 | (uint64_t)digit;
  *text = text_after(*text, size);
  return size > 1 && size <= 1 + MAX_DIGITS;
}

// The first line has heaptrack's version and, since heaptrack 1.0, the file's.
static bool parse_versions(Text line, uint64_t *program, uint64_t *file) {
  if (!text_starts_with(line, TEXT("v"))) return false;
  line = text_after(line, 1);
  *file = 1;
  return take_number(&line, program) && (!line.size || take_number(&line, file)) && !line.size;
}

bool heaptrack_recognise(const Head *head) {
  enum { MIN_PROGRAM_VERSION = 0x10000, MAX_PROGRAM_VERSION = 0xFFFFFF };
  Text rest = head->bytes;
  uint64_t program, file;
  return parse_versions(take_line(&rest), &program, &file) && program >= MIN_PROGRAM_VERSION &&
         program <= MAX_PROGRAM_VERSION && rest.size && *rest.data && strchr("XxIA", *rest.data);
}

static bool read_versions(Reader *reader) {
  const Reading *reading = reader->reading;
  uint64_t program;
  if (!lines_next(&reader->lines, reading->error) ||
      !parse_versions(reader->lines.line, &program, &reader->file_version)) {
    return false;
  }
  if (!reader->file_version || reader->file_version > MAX_FILE_VERSION) {
    return FAIL(reading->error, ERROR_BAD_INPUT,
                "the file is a heaptrack recording of file version %llu, and traced reads 1 to %d",
                (unsigned long long)reader->file_version, MAX_FILE_VERSION);
  }
  return true;
}

// Fills `numbers`, and returns how many there are: 0 unless the text consists of numbers.
static size_t parse_numbers(Reader *reader, Text text) {
  reader->numbers.size = 0;
  for (uint64_t number; text.size;) {
    if (!take_number(&text, &number) || !BUFFER_PUSH(&reader->numbers, number)) return 0;
  }
  return BUFFER_COUNT(uint64_t, &reader->numbers);
}

static bool read_string(Reader *reader, Text text) {
  uint64_t size = 0;
  bool is_valid = (reader->file_version < FIRST_WITH_SIZED_STRINGS || take_number(&text, &size)) &&
                  text_starts_with(text, TEXT(" ")) && text.size > size;
  heaptrack_add_string(&reader->stacks, is_valid ? text_after(text, 1) : NO_TEXT);
  return is_valid;
}

static bool read_clock(Reader *reader, uint64_t ms) {
  if (ms > MAX_CLOCK_MS) return false;
  heaptrack_set_clock(&reader->heap, (int64_t)ms * NS_IN_MS);
  return true;
}

static bool read_resident_size(Reader *reader, uint64_t pages) {
  const Reading *reading = reader->reading;
  int64_t bytes;
  if (!reader->page_size || __builtin_mul_overflow(pages, reader->page_size, &bytes)) return false;
  Topology *topology = builder_topology(reading->builder);
  StringId name = dictionary_string(topology->dictionary, TEXT("RSS"), reading->error);
  TrackId track = topology_track(topology, TRACK_COUNTER, reader->process, name, reading->error);
  return builder_counter(reading->builder, track, reader->heap.tick_start, integer_value(bytes),
                         reading->error);
}

// Returns false if the line is not valid.
static bool read_numbers(Reader *reader, char letter, Text text) {
  size_t count = parse_numbers(reader, text);
  const uint64_t *numbers = BUFFER_ITEMS(uint64_t, &reader->numbers);
  switch (letter) {
    case 'i':
      heaptrack_add_location(&reader->stacks, numbers, count);
      return count >= 2;
    case 't':
      heaptrack_add_trace(&reader->stacks, count == 2 ? numbers[0] : UINT64_MAX,
                          count == 2 ? numbers[1] : 0);
      return count == 2;
    case 'a':
      heaptrack_add_kind(&reader->heap, count == 2 ? (int64_t)numbers[0] : -1,
                         count == 2 ? heaptrack_stack(&reader->stacks, numbers[1]) : 0);
      return count == 2;
    case '+':
      return count == 1 && heaptrack_allocate(&reader->heap, numbers[0]);
    case '-':
      return count == 1 && heaptrack_free(&reader->heap, numbers[0]);
    case 'c':
      return count == 1 && read_clock(reader, numbers[0]);
    case 'R':
      return count == 1 && read_resident_size(reader, numbers[0]);
    case 'I':
      return count == 2 && (reader->page_size = max_int64((int64_t)numbers[0], 0));
    default:
      return false;
  }
}

static bool refuse_raw(const Reader *reader) {
  return FAIL(reader->reading->error, ERROR_BAD_INPUT,
              "the file is a raw heaptrack recording, which has no symbols yet; interpret it with "
              "`heaptrack --interpret FILE`, or pipe its text through heaptrack_interpret");
}

static bool add_metadata(const Reader *reader, Text key, Value value) {
  return builder_metadata(reader->reading->builder, key, value, reader->reading->error);
}

static bool read_record(Reader *reader, char letter, Text text) {
  switch (letter) {
    case 's':
      return read_string(reader, text);
    case 'X':
      reader->is_in_command = true;
      return buffer_add(&reader->command, trim_blanks(text));
    case 'x':
    case 'm':
      // A raw file says so before any definition. Later, the letter is damage.
      return !reader->stacks.strings.size && refuse_raw(reader);
    case 'A':
      return add_metadata(reader, TEXT("attached"), integer_value(1));
    case 'S':
      return add_metadata(reader, TEXT("suppression"), text_value(trim_blanks(text)));
    case '#':
      reader->has_footer |= text_starts_with(text, TEXT(" ips: "));
      return true;
    default:
      return read_numbers(reader, letter, text);
  }
}

static bool ends_command(Text line) {
  uint64_t number;
  Text rest = text_after(line, line.size > 0);
  return line.size && strchr("Iscm", *line.data) && take_number(&rest, &number) &&
         (!rest.size || *rest.data == ' ');
}

// Returns false where reading has to stop.
static bool read_line(Reader *reader) {
  Text line = reader->lines.line;
  uint64_t program, file;
  if (reader->is_in_command && !ends_command(line)) {
    if (reader->command.size > max_string_size()) return true;
    return buffer_add_char(&reader->command, '\n') && buffer_add(&reader->command, line);
  }
  reader->is_in_command = false;
  if (parse_versions(line, &program, &file)) {
    lines_warn(&reader->lines, WARNING_JOINED_PROFILES);
    return false;
  }
  if (!line.size) return true;
  // What is left of a number that was cut would be another number.
  if (reader->lines.is_unterminated && *line.data != '#') return false;
  if (!read_record(reader, *line.data, text_after(line, 1)))
    lines_warn(&reader->lines, WARNING_BAD_LINE);
  return true;
}

// Nearly all lines are allocations and frees of a few bytes each. This reads those that follow in
// the window, and leaves any other line, or one that is not valid, to read_line.
static void read_events_quickly(Reader *reader) {
  // 1 + the value of each digit.
  static const uint8_t DIGITS[256] = {['0'] = 1, 2,  3,          4,  5,  6,  7,  8,
                                      9,         10, ['a'] = 11, 12, 13, 14, 15, 16};
  Window *input = reader->reading->input;
  const char *line = input->at;
  while ((*line == '+' || *line == '-') && line[1] == ' ') {
    const char *at = line + 2;
    uint64_t kind = 0;
    for (unsigned digit; (digit = DIGITS[(uint8_t)*at]); at++) kind = kind << 4 | (digit - 1);
    if (*at != '\n' || at == line + 2 || at > line + 2 + MAX_DIGITS) break;
    if (!(*line == '+' ? heaptrack_allocate : heaptrack_free)(&reader->heap, kind)) break;
    line = at + 1;
  }
  input->at = line;
}

static void name_process(Reader *reader) {
  Topology *topology = builder_topology(reader->reading->builder);
  Text command = buffer_text(&reader->command);
  if (!command.size || !add_metadata(reader, TEXT("command"), text_value(command))) return;
  const char *space = memchr(command.data, ' ', command.size);
  topology_process_at(topology, reader->process)->name =
      dictionary_string(topology->dictionary, space ? text_between(command.data, space) : command,
                        reader->reading->error);
}

bool heaptrack_read(const Reading *reading) {
  Error *error = reading->error;
  ThreadId thread = reading_only_thread(reading);
  if (!thread) return false;
  Reader reader = {
      reading, reading_lines(reading), .stacks = {reading, .lines = &reader.lines},
      .process = topology_thread_at(builder_topology(reading->builder), thread)->process};
  heaptrack_heap_open(&reader.heap, reading, thread);
  if (read_versions(&reader)) {
    while (lines_next(&reader.lines, error) && read_line(&reader)) {
      if (!reader.is_in_command) read_events_quickly(&reader);
    }
    if (!reader.has_footer && !error_occurred(error))
      warnings_add(reading->warnings, WARNING_TRUNCATED, window_offset(reading->input));
    if (buffer_check(&reader.command, error) && buffer_check(&reader.numbers, error))
      name_process(&reader);
  }
  heaptrack_heap_close(&reader.heap);
  heaptrack_stacks_free(&reader.stacks);
  lines_free(&reader.lines);
  BUFFERS_FREE(&reader.numbers, &reader.command);
  return !error_occurred(error);
}
