// Collects the args of a track event as JSON: its debug annotations at the top level, and its typed
// fields, such as the source location, under their own names. A PerfettoArgs starts zeroed except
// for `annotations.file` and `callstacks`, and its owner calls perfetto_args_free.
#ifndef TRACED_FORMATS_PERFETTO_ARGS_H
#define TRACED_FORMATS_PERFETTO_ARGS_H

#include "formats/perfetto/annotations.h"
#include "formats/perfetto/callstacks.h"

typedef struct {
  AnnotationWriter annotations;
  PerfettoCallstacks *callstacks;
  Buffer text;
  JsonWriter json;
  Interner locations;  // source locations as JSON
  Buffer scratch;
} PerfettoArgs;

static inline void perfetto_args_begin(PerfettoArgs *args) { args->text.size = 0; }

// Takes any field of a TrackEvent that is not about its name, time, track, flows or counters.
void perfetto_args_add(PerfettoArgs *args, const Sequence *sequence, const ProtobufField *field);

// Returns the args, padded as for input/json/scan.h, or NO_TEXT if there are none. They are valid
// until perfetto_args_begin.
Text perfetto_args_end(PerfettoArgs *args);

void perfetto_args_free(PerfettoArgs *args);

#endif
