// Finds the source location that some profilers write into a frame's name. Nothing is copied.
//
//     hot (lib/job.py:7)          VizTracer and py-spy; py-spy may leave out the line
//     lib/job.py(7): hot          PyTorch
//     lib/job.py:hot:7            Austin
//     hot - lib/job.rb:7          rbspy
//     JS:*hot /lib/job.js:7:12    the perf maps of Node.js
//
// The file must look like a source file, so `GET (host:8080)` has no location.
#ifndef TRACED_BUILDER_NAME_LOCATION_H
#define TRACED_BUILDER_NAME_LOCATION_H

#include "store/tracefile/frame.h"

typedef struct {
  Text function;  // the name without the location
  Text file;
  int64_t line;        // 0 if the name has none
  bool is_definition;  // the line is where the function starts, not the one being executed
} NameLocation;

// Returns false, and leaves `location` alone, if the name holds none.
bool name_location(Text name, NameLocation *location);

// If the frame has no file, fills in the file and lines that its name holds.
void frame_locate(Frame *frame);

#endif
