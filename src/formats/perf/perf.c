// Classifies the lines of `perf script`, and finds where each record ends.
#include "formats/perf/perf.h"

#include "formats/perf/record.h"

typedef enum {
  LINE_UNKNOWN,
  LINE_BLANK,
  LINE_COMMENT,    // printed by --header
  LINE_CODE,       // printed by -F +srccode
  LINE_SIDE_BAND,  // printed by --show-mmap-events and similar options
  LINE_HEADING,
  LINE_FRAME,
  LINE_SOURCE,
} LineKind;

typedef struct {
  LineKind kind;
  PerfHeading heading;
  PerfFrame frame;
} Line;

static bool is_side_band(Text text) {
  return text_starts_with(trim_blanks(text), TEXT("PERF_RECORD_"));
}

// A line indented with spaces is normally a source line. It can also be a frame, because copying
// from a terminal turns tabs into spaces.
static LineKind parse_indented_line(Text text, Line *line) {
  enum { SOURCE_INDENT = 2 };
  bool may_be_source = (line->kind == LINE_FRAME || line->kind == LINE_HEADING) &&
                       trim_blanks(text).data == text.data + SOURCE_INDENT;
  if (perf_parse_frame(text, &line->frame) && (!may_be_source || line->frame.object.data)) {
    return LINE_FRAME;
  }
  return may_be_source ? LINE_SOURCE : LINE_UNKNOWN;
}

// On entry, `line->kind` is still the kind of the previous line.
static LineKind parse_line(Text text, Line *line) {
  if (text.size && *text.data == '\t' && perf_parse_frame(text, &line->frame)) return LINE_FRAME;
  if (!trim_blanks(text).size) return LINE_BLANK;
  if (memchr(text.data, '\r', trim_blanks(text).size)) return LINE_UNKNOWN;  // joined lines
  if (text_equal(text, TEXT("#")) || text_starts_with(text, TEXT("# "))) return LINE_COMMENT;
  if (*text.data == '|' && text.size > 1 && is_digit(text.data[1])) return LINE_CODE;
  if (perf_parse_heading(text, &line->heading)) {
    return is_side_band(line->heading.rest) ? LINE_SIDE_BAND : LINE_HEADING;
  }
  if (is_side_band(text)) return LINE_SIDE_BAND;
  return *text.data == ' ' ? parse_indented_line(text, line) : LINE_UNKNOWN;
}

// Logs and ftrace output have lines that resemble headings, but they lack this combination of
// fields, and have no frames.
static bool is_surely_perf(const Line *line, LineKind previous) {
  if (line->kind == LINE_FRAME) return previous == LINE_HEADING;
  if (line->kind != LINE_HEADING) return false;
  PerfHeading heading = line->heading;
  return (heading.tid.type != VALUE_NULL && heading.ts != NO_TIME && heading.event.data) ||
         perf_take_heading_frame(&heading.rest).object.data;
}

bool perf_recognise(const Head *head) {
  enum { ENOUGH_LINES = 1000 };
  size_t matching = 0;
  size_t unknown = 0;
  bool is_sure = false;
  Line line = {0};
  for (Text lines = head_lines(head); lines.size && matching + unknown < ENOUGH_LINES;) {
    LineKind previous = line.kind;
    line.kind = parse_line(take_line(&lines), &line);
    is_sure = is_sure || is_surely_perf(&line, previous);
    matching += line.kind == LINE_HEADING || line.kind == LINE_FRAME;
    unknown += line.kind == LINE_UNKNOWN;
  }
  return is_sure && matching >= unknown;
}

// Stores a comment such as "# os release : 6.1.0" as metadata.
static void read_comment(const Reading *reading, Text text) {
  const char *colon = text_find(text, TEXT(": "));
  if (!colon) return;
  Text key = text_between(text.data + 1, colon);
  Text value = text_after(text, key.size + 2);
  builder_metadata(reading->builder, trim_blanks(key), text_value(trim_blanks(value)),
                   reading->error);
}

static void read_source_line(PerfRecord *record, Text text) {
  Text file;
  int64_t number;
  if (perf_parse_source_line(text, &file, &number))
    perf_record_set_source_line(record, file, number);
}

// Whether a last line that has no line break was truncated. It was if it lacks the ending that
// complete lines of its kind have.
static bool is_truncated(const PerfRecord *record, const Line *line, Text text) {
  Text rest = line->heading.rest;
  switch (line->kind) {
    case LINE_HEADING:
      return record->saw_objects && !perf_take_heading_frame(&rest).object.data;
    case LINE_FRAME:
      return record->saw_objects && !line->frame.object.data;
    case LINE_SOURCE:
      return !memchr(text.data, ':', text.size) && text.data[text.size - 1] != ']';
    case LINE_BLANK:
      return text.size && record->is_open;
    default:
      return line->kind == LINE_UNKNOWN;
  }
}

static void read_line(PerfRecord *record, const LineReader *lines, const Line *line) {
  bool is_inside = line->kind == LINE_FRAME || line->kind == LINE_SOURCE;
  if (line->kind == LINE_UNKNOWN || (is_inside && !record->is_open)) {
    lines_warn(lines, WARNING_BAD_LINE);
  } else if (line->kind == LINE_FRAME) {
    perf_record_add_frame(record, &line->frame);
  } else if (line->kind == LINE_SOURCE) {
    read_source_line(record, lines->line);
  } else if (line->kind == LINE_HEADING) {
    perf_record_open(record, &line->heading);
  } else {
    perf_record_close(record);
    if (line->kind == LINE_COMMENT) read_comment(record->reading, lines->line);
    if (line->kind == LINE_SIDE_BAND) lines_warn(lines, WARNING_UNSUPPORTED_EVENT);
  }
}

bool perf_read(const Reading *reading) {
  PerfRecord record = {.reading = reading};
  LineReader lines = reading_lines(reading);
  for (Line line = {0}; lines_next(&lines, reading->error);) {
    line.kind = parse_line(lines.line, &line);
    if (line.kind == LINE_HEADING) perf_record_close(&record);
    if (!lines.is_unterminated || !is_truncated(&record, &line, lines.line)) {
      read_line(&record, &lines, &line);
      continue;
    }
    lines_warn(&lines, WARNING_TRUNCATED);
    if (text_starts_with(lines.line, TEXT("\t"))) record.is_open = false;  // lost its outer frames
  }
  perf_record_close(&record);
  perf_record_free(&record);
  lines_free(&lines);
  return !error_occurred(reading->error);
}
