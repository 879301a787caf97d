// Turns the events of one chunk into samples, allocations, counters and slices. A JfrRecording
// holds what later chunks need. It starts zeroed, and its owner frees its threads.
#ifndef TRACED_FORMATS_JFR_EVENTS_H
#define TRACED_FORMATS_JFR_EVENTS_H

#include "formats/jfr/threads.h"

typedef struct {
  JfrThreads threads;
  bool has_allocation_samples;  // so far
} JfrRecording;

void jfr_read_events(JfrRecording *recording, JfrDecoder *decoder);

#endif
