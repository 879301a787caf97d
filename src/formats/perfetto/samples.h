// Reads callstack samples: those of Linux's perf events, of Chrome's sampling profiler, and the
// generic StackSample. They wait in a spool for the symbols that may end the file. A
// PerfettoSamples starts zeroed except for its pointers and `held`, and its owner calls
// perfetto_samples_free.
#ifndef TRACED_FORMATS_PERFETTO_SAMPLES_H
#define TRACED_FORMATS_PERFETTO_SAMPLES_H

#include "formats/perfetto/callstacks.h"
#include "formats/perfetto/counters.h"

typedef struct {
  PerfettoCallstacks *callstacks;
  PerfettoCounters *counters;
  Spool held;
  StringId first_source;  // the one whose samples are the metric "samples"
  Buffer text;
} PerfettoSamples;

// `time` is the packet's.
void perfetto_read_perf_sample(PerfettoSamples *samples, const Sequence *sequence,
                               PerfettoTime time, Text message);
void perfetto_read_stack_sample(PerfettoSamples *samples, const Sequence *sequence,
                                PerfettoTime time, Text message);
void perfetto_read_streaming_profile(PerfettoSamples *samples, Sequence *sequence, Text message);

// Hands all samples to the builder. Call it after perfetto_clocks_finish.
void perfetto_samples_finish(PerfettoSamples *samples);

void perfetto_samples_free(PerfettoSamples *samples);

#endif
