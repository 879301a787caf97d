// Tells which functions a profile's drop_frames and keep_frames remove from its stacks.
// A PprofDropFrames borrows the file. Its owner calls pprof_drop_frames_free.
#ifndef TRACED_FORMATS_PPROF_DROP_FRAMES_H
#define TRACED_FORMATS_PPROF_DROP_FRAMES_H

#include "base/pattern.h"
#include "formats/pprof/file.h"

typedef struct {
  PprofFile *file;
  Pattern *drop;  // NULL if there is none, and once a pattern has proved unusable
  Pattern *keep;
} PprofDropFrames;

// An unusable pattern gives a warning, and drops nothing.
PprofDropFrames pprof_drop_frames(PprofFile *file);

// A pattern may prove unusable only here, by taking too long. Earlier answers then do not count.
bool pprof_drops_function(PprofDropFrames *patterns, Text name);

void pprof_drop_frames_free(PprofDropFrames *patterns);

#endif
