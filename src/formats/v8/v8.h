// Reads V8's .cpuprofile (flat, or in the old nested form) and .heapprofile, as Node.js and
// browsers write them. One reader serves both. It does not read heap snapshots.
//
// The formats are the types Profiler.Profile and HeapProfiler.SamplingHeapProfile of the DevTools
// protocol: json/js_protocol.json in github.com/ChromeDevTools/devtools-protocol.
//
// profiles.c parses a profile and spools its samples, nodes.c parses its nodes, tree.c turns nodes
// into stacks, and timing.c gives samples their durations. The Chrome reader uses these files for
// the profiles inside a trace. v8_read frees all that it allocates.
#ifndef TRACED_FORMATS_V8_V8_H
#define TRACED_FORMATS_V8_V8_H

#include "formats/reader.h"

bool v8_recognise_heap(const Head *head);

// May also match a heap profile, so call v8_recognise_heap first.
bool v8_recognise_cpu(const Head *head);

bool v8_read(const Reading *reading);

#endif
