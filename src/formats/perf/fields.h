// Splits the lines of `perf script` into fields. The results point into the line and own nothing. A
// record is a heading followed by frames, leaf first. Each frame may be followed by its source
// line:
//
//     sort worker 41/42 [001] 10.000100:     250000 cpu-clock:ppp:
//                 1192 spin+0x39 (/usr/bin/app)
//       spin.c:4
//
// Without a call graph, the only frame is at the end of the heading's line.
#ifndef TRACED_FORMATS_PERF_FIELDS_H
#define TRACED_FORMATS_PERF_FIELDS_H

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

typedef struct {
  Text symbol;  // without its offset; NO_TEXT if there is no frame
  Text object;  // NO_TEXT if left out
} PerfFrame;

// Returns false unless the line has a time, or else a command, a thread id and an event. `line`
// must be padded as input/json/scan.h requires.
bool perf_parse_heading(Text line, PerfHeading *heading);

bool perf_parse_frame(Text line, PerfFrame *frame);

// If `rest`, the tail of a heading, ends in a frame, removes that frame and returns it.
PerfFrame perf_take_heading_frame(Text *rest);

// Parses "file:line". Returns false for what perf prints when it does not know the line, such as
// "??:0" and "libc.so[2724a]".
bool perf_parse_source_line(Text line, Text *file, int64_t *number);

#endif
