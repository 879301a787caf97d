// Reads Chrome's JSON trace events, which PyTorch, VizTracer, clang, Node.js and browsers write.
// The "Trace Event Format" document of the Chromium project specifies them. It covers slices, async
// operations, flows, counters, instants, metadata, PyTorch's memory events, and V8's and the legacy
// samples. Object snapshots, memory dumps and "systemTraceEvents" are skipped with a warning.
//
// chrome.c finds the events in a file, fields.c splits one, and events.c hands it to the builder.
// patterns.c is the fast path for events that repeat, and samples.c collects the samples. kineto.c,
// zero_times.c and llvm.h know the habits of particular producers. Nothing here keeps memory after
// chrome_read.
#ifndef TRACED_FORMATS_CHROME_CHROME_H
#define TRACED_FORMATS_CHROME_CHROME_H

#include "formats/reader.h"

bool chrome_recognise(const Head *head);

// Whether a file that no reader recognises is worth searching for events.
bool chrome_may_contain_events(const Head *head);

bool chrome_read(const Reading *reading);

#endif
