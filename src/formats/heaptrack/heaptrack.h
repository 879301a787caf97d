// Reads what heaptrack writes once it has interpreted a recording: file versions 1 to 3. Each line
// is a letter and hexadecimal numbers, and defines a string, an instruction pointer, a stack or a
// kind of allocation, or else reports an allocation, a free, the time or the resident size.
//
// The format is defined by the code that writes and reads it, in KDE/heaptrack:
// src/interpret/heaptrack_interpret.cpp and src/analyze/accumulatedtracedata.cpp.
//
// heaptrack.c reads the lines, stacks.c turns definitions into stacks, and heap.c replays the
// allocations. heaptrack_read frees all that it allocates.
#ifndef TRACED_FORMATS_HEAPTRACK_HEAPTRACK_H
#define TRACED_FORMATS_HEAPTRACK_HEAPTRACK_H

#include "formats/reader.h"

bool heaptrack_recognise(const Head *head);
bool heaptrack_read(const Reading *reading);

#endif
