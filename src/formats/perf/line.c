#include "formats/perf/line.h"

#include "formats/perf/words.h"

static bool is_side_band(Text text) {
  return text_starts_with(trim_blanks(text), TEXT("PERF_RECORD_"));
}

static bool is_in_record(const PerfLine *line) {
  PerfLineKind previous = line->previous_kind;
  return previous == LINE_HEADING || previous == LINE_FRAME || previous == LINE_SOURCE;
}

// `-F +brstackinsn` prints a label for each function, and a whole address and a tab for each
// instruction. `text` starts with a tab.
static bool is_instruction(Text text) {
  return text.size > ADDRESS_WIDTH && text.data[ADDRESS_WIDTH] == '\t' &&
         is_address((Text){text.data + 1, MAX_ADDRESS_LENGTH});
}

static PerfLineKind parse_line_with_tab(PerfLine *line, Text text) {
  if (is_instruction(text)) return LINE_IGNORED;
  if (perf_parse_frame(text, &line->frame)) return LINE_FRAME;
  return ends_with(text, ':') && !perf_parse_heading(text, &line->heading) ? LINE_IGNORED
                                                                           : LINE_UNKNOWN;
}

// A bare heading is too plain to tell from a frame or a source line, except by where it is.
static bool parse_bare_heading(PerfLine *line, Text text) {
  if (line->is_in_call_graph || !perf_parse_bare_heading(text, &line->heading)) return false;
  return !is_in_record(line) || trim_blanks(line->heading.rest).size;
}

// A line indented with spaces is normally a source line. It can also be a frame, because copying
// from a terminal turns tabs into spaces.
static PerfLineKind parse_indented_line(PerfLine *line, Text text) {
  enum { SOURCE_INDENT = 2 };
  bool may_be_source = (line->previous_kind == LINE_FRAME || line->previous_kind == LINE_HEADING) &&
                       trim_blanks(text).data == text.data + SOURCE_INDENT;
  if (is_in_record(line) && !may_be_source && perf_is_trailer(text)) return LINE_IGNORED;
  if (perf_parse_frame(text, &line->frame) && (!may_be_source || line->frame.object.data)) {
    return LINE_FRAME;
  }
  return may_be_source ? LINE_SOURCE : LINE_UNKNOWN;
}

// Frames lose their indentation in mail and on web pages.
static bool parse_unindented_frame(PerfLine *line, Text text) {
  return is_in_record(line) && perf_parse_frame(text, &line->frame) &&
         (line->is_in_call_graph || line->frame.object.data);
}

static PerfLineKind classify(PerfLine *line, Text text) {
  PerfLineKind kind =
      text.size && *text.data == '\t' ? parse_line_with_tab(line, text) : LINE_UNKNOWN;
  if (kind != LINE_UNKNOWN) return kind;
  if (!trim_blanks(text).size) return LINE_BLANK;
  if (memchr(text.data, '\r', trim_blanks(text).size)) return LINE_UNKNOWN;  // joined lines
  if (text_equal(text, TEXT("#")) || text_starts_with(text, TEXT("# "))) return LINE_COMMENT;
  if (*text.data == '|' && text.size > 1 && is_digit(text.data[1])) return LINE_IGNORED;
  if (line->has_bare_headings ? parse_bare_heading(line, text)
                              : perf_parse_heading(text, &line->heading)) {
    return is_side_band(line->heading.rest) ? LINE_SIDE_BAND : LINE_HEADING;
  }
  if (is_side_band(text)) return LINE_SIDE_BAND;
  if (*text.data == ' ') return parse_indented_line(line, text);
  if (*text.data == '\t') return perf_is_trailer(text) ? LINE_IGNORED : LINE_UNKNOWN;
  return parse_unindented_frame(line, text) ? LINE_FRAME : LINE_UNKNOWN;
}

void perf_parse_line(PerfLine *line, Text text) {
  line->previous_kind = line->kind;
  line->kind = classify(line, text);
  if (line->kind == LINE_HEADING) {
    line->is_in_call_graph = !trim_blanks(line->heading.rest).size;
  } else if (line->kind != LINE_SOURCE) {
    line->is_in_call_graph = line->kind == LINE_FRAME;
  }
}
