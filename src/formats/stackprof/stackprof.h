// Reads the profiles of Ruby's stackprof, as a Marshal dump or as the same hash in JSON. A raw
// recording gives samples with stacks, and any other only a call graph. The counts for each source
// line (`lines`) are not read.
//
// The format is defined by the code that writes it: ext/stackprof/stackprof.c in
// github.com/tmm1/stackprof.
//
// document.c hides the difference between Marshal and JSON, stackprof.c parses the hash, and
// profile.c replays it to the builder, with the times of wall_clock.c. stackprof_read frees
// all that it allocates.
#ifndef TRACED_FORMATS_STACKPROF_STACKPROF_H
#define TRACED_FORMATS_STACKPROF_STACKPROF_H

#include "formats/reader.h"

bool stackprof_recognise(const Head *head);
bool stackprof_read(const Reading *reading);

#endif
