// Splits the lines of `perf script` into their fields, which point into the line. A record is a
// heading, then frames from the leaf on, each perhaps with its source line:
//
//     sort worker 41/42 [001] 10.000100:     250000 cpu-clock:ppp:
//                 1192 spin+0x39 (/usr/bin/app)
//       spin.c:4
//
// Without a call graph, the one frame ends the heading's line.
#ifndef TRACED_FORMATS_PERF_FIELDS_H
#define TRACED_FORMATS_PERF_FIELDS_H

#include "base/value.h"

// `perf script -F` can leave out any field. Those are NO_TEXT, NULL_VALUE or NO_TIME.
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

typedef struct {
  Text symbol;  // without its offset; NO_TEXT if there is no frame
  Text object;  // NO_TEXT if left out
} PerfFrame;

// It takes a time, or else a command, an id and an event. `line` is padded as for
// input/json/scan.h.
bool perf_parse_heading(Text line, PerfHeading *heading);

bool perf_parse_frame(Text line, PerfFrame *frame);

// Takes the frame off the end of a heading's rest, if it has one.
PerfFrame perf_take_own_frame(Text *rest);

// False for the forms that perf prints when it knows no line, such as "??:0" and "libc.so[2724a]".
bool perf_parse_source_line(Text line, Text *file, int64_t *number);

#endif
