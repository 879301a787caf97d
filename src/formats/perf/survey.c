#include "formats/perf/survey.h"

#include "formats/perf/line.h"
#include "formats/perf/words.h"

typedef struct {
  bool is_perf;
  size_t unknown_lines;
} Survey;

static bool has_path(const PerfFrame *frame) {
  return frame->object.size && (*frame->object.data == '/' || *frame->object.data == '[');
}

// Logs and ftrace output have lines that resemble headings, but they lack this combination of
// fields, and have no frames.
static bool is_surely_heading(const PerfLine *line) {
  PerfHeading heading = line->heading;
  bool has_time = heading.ts != NO_TIME;
  if (heading.tid.type != VALUE_NULL && has_time && heading.event.data) return true;
  PerfFrame frame = perf_take_heading_frame(&heading.rest);
  if (!frame.symbol.data) return false;
  if (!line->has_bare_headings)
    return frame.object.data || has_time || perf_has_code_address(&frame);
  // A table of numbers has padded columns too, but no hexadecimal ones.
  int64_t decimal;
  return has_path(&frame) ||
         (perf_has_code_address(&frame) && !text_to_int64(frame.address, &decimal));
}

// Many lines start with a word that could be an address, so a frame needs more signs than that.
static bool is_surely_frame(const PerfLine *line, Text text) {
  const PerfFrame *frame = &line->frame;
  if (line->previous_kind != LINE_HEADING && !perf_follows_empty_heading(line)) return false;
  if (!line->has_bare_headings) {
    return is_blank(*text.data) || has_path(frame) || perf_has_code_address(frame);
  }
  return is_padded_address(first_word(text)) + has_path(frame) + perf_has_code_address(frame) +
             (*text.data == '\t') >=
         2;
}

static Survey survey_as(const Head *head, bool has_bare_headings) {
  enum { ENOUGH_LINES = 1000 };
  size_t matching = 0;
  size_t unknown = 0;
  bool is_sure = false;
  PerfLine line = {.has_bare_headings = has_bare_headings};
  for (Text lines = head_lines(head); lines.size && matching + unknown < ENOUGH_LINES;) {
    Text text = take_line(&lines);
    perf_parse_line(&line, text);
    is_sure = is_sure || (line.kind == LINE_HEADING && is_surely_heading(&line)) ||
              (line.kind == LINE_FRAME && is_surely_frame(&line, text));
    matching += line.kind == LINE_HEADING || line.kind == LINE_FRAME;
    unknown += line.kind == LINE_UNKNOWN;
  }
  return (Survey){is_sure && matching >= unknown, unknown};
}

PerfLayout perf_survey(const Head *head) {
  Survey full = survey_as(head, false);
  Survey bare = survey_as(head, true);
  if (bare.is_perf && (!full.is_perf || bare.unknown_lines < full.unknown_lines)) {
    return PERF_BARE_HEADINGS;
  }
  return full.is_perf ? PERF_FULL_HEADINGS : PERF_NOT_RECOGNISED;
}
