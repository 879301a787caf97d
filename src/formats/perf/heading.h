// Splits the first line of a `perf script` record into fields. The results point into the line and
// own nothing. The fields come in this order:
//
//     command     ids   CPU   mode time of day                time       period event
//     sort worker 41/42 [001] U    2026-01-02 03:04:05.000100 10.000100: 250000 cpu-clock:ppp:
#ifndef TRACED_FORMATS_PERF_HEADING_H
#define TRACED_FORMATS_PERF_HEADING_H

#include "base/value.h"

// `perf script -F` can leave out any field. A missing field is NO_TEXT, NULL_VALUE or NO_TIME.
typedef struct {
  Text command;
  Value pid;
  Value tid;
  Value cpu;
  int64_t ts;
  Value period;
  Text event;  // without its last colon
  Text rest;   // a tracepoint's payload, a frame, both or neither, with the blanks before them
} PerfHeading;

// Both functions need `line` to be padded as input/json/scan.h requires.

// Parses a heading that has a time, an event or both.
bool perf_parse_heading(Text line, PerfHeading *heading);

// Parses a bare heading, which has neither. Much other text has the same shape.
bool perf_parse_bare_heading(Text line, PerfHeading *heading);

#endif
