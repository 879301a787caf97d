// Classifies the lines of `perf script`. A PerfLine points into the latest line and owns nothing.
// Zero it, set `has_bare_headings`, and pass it every line in turn.
#ifndef TRACED_FORMATS_PERF_LINE_H
#define TRACED_FORMATS_PERF_LINE_H

#include "formats/perf/frame.h"
#include "formats/perf/heading.h"

typedef enum {
  LINE_UNKNOWN,
  LINE_BLANK,
  LINE_COMMENT,    // printed by --header
  LINE_IGNORED,    // a trailer, or the code that -F +srccode and +brstackinsn print
  LINE_SIDE_BAND,  // printed by --show-mmap-events and similar options
  LINE_HEADING,
  LINE_FRAME,
  LINE_SOURCE,
} PerfLineKind;

typedef struct {
  bool has_bare_headings;  // the file was printed without times and events
  PerfLineKind kind;
  PerfLineKind previous_kind;
  bool is_in_call_graph;  // the record has frames on lines of their own
  PerfHeading heading;
  PerfFrame frame;
} PerfLine;

void perf_parse_line(PerfLine *line, Text text);

// Whether the line is the first frame of a record whose heading has no fields, and so is blank.
static inline bool perf_follows_empty_heading(const PerfLine *line) {
  return line->has_bare_headings && line->kind == LINE_FRAME && line->previous_kind == LINE_BLANK;
}

#endif
