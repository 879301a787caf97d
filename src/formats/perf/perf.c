// Finds where each record of `perf script` starts and ends.
#include "formats/perf/perf.h"

#include "formats/perf/line.h"
#include "formats/perf/record.h"
#include "formats/perf/survey.h"

bool perf_recognise(const Head *head) { return perf_survey(head) != PERF_NOT_RECOGNISED; }

static bool has_bare_headings(const Reading *reading) {
  Head head;
  return head_fill(&head, reading->input, reading->error) &&
         perf_survey(&head) == PERF_BARE_HEADINGS;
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
static bool is_truncated(const PerfRecord *record, const PerfLine *line, Text text) {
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

static void read_line(PerfRecord *record, const LineReader *lines, const PerfLine *line) {
  if (perf_follows_empty_heading(line)) {
    perf_record_open(record, &(PerfHeading){.ts = NO_TIME});
  }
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
    if (line->kind == LINE_SIDE_BAND && !perf_record_read_side_band(record, lines->line)) {
      lines_warn(lines, WARNING_UNSUPPORTED_EVENT);
    }
  }
}

bool perf_read(const Reading *reading) {
  PerfRecord record = {.reading = reading, .events.reading = reading};
  PerfLine line = {.has_bare_headings = has_bare_headings(reading)};
  LineReader lines = reading_lines(reading);
  while (lines_next(&lines, reading->error)) {
    perf_parse_line(&line, lines.line);
    if (line.kind == LINE_HEADING) perf_record_close(&record);
    if (!lines.is_unterminated || !is_truncated(&record, &line, lines.line)) {
      read_line(&record, &lines, &line);
      continue;
    }
    lines_warn(&lines, WARNING_TRUNCATED);
    bool lost_outer_frames = line.kind == LINE_FRAME || text_starts_with(lines.line, TEXT("\t"));
    if (lost_outer_frames) record.is_open = false;
  }
  perf_record_close(&record);
  perf_record_free(&record);
  lines_free(&lines);
  return !error_occurred(reading->error);
}
