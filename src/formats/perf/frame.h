// Parses the frames of a `perf script` record. The results point into the line and own nothing.
// Frames follow the heading, leaf first, and each may be followed by its source line:
//
//                 1192 spin+0x39 (/usr/bin/app)
//       spin.c:4
//
// Without a call graph, the only frame is on the heading's line. After the frames comes the
// trailer: a branch's target, registers, a branch stack and more, none of which is kept.
#ifndef TRACED_FORMATS_PERF_FRAME_H
#define TRACED_FORMATS_PERF_FRAME_H

#include "base/text.h"

typedef struct {
  Text address;
  Text symbol;  // without its offset; NO_TEXT if there is no frame
  Text object;  // NO_TEXT if left out
} PerfFrame;

bool perf_parse_frame(Text line, PerfFrame *frame);

// Whether the frame has a symbol, and an address that is too long to be a word or a small count.
bool perf_has_code_address(const PerfFrame *frame);

// If `rest`, the tail of a heading, has a frame, removes it and its trailer, and returns it.
PerfFrame perf_take_heading_frame(Text *rest);

// Whether the line has only a trailer, as it does after a call graph.
bool perf_is_trailer(Text line);

// Parses "file:line". Returns false for what perf prints when it does not know the line, such as
// "??:0" and "libc.so[2724a]".
bool perf_parse_source_line(Text line, Text *file, int64_t *number);

// perf-map-agent names inlined Java code "outer->inner". Whether the frame's symbol may be one.
bool perf_may_hold_inlined(const PerfFrame *frame);

// Removes the innermost method from such a symbol and returns it. The last one leaves it empty.
Text perf_take_innermost(Text *symbol);

#endif
