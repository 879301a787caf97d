// Turns heaptrack's strings, instruction pointers and traces into stacks. The file numbers each of
// them by position, from 1, so a definition that is unusable still has to be added. HeaptrackStacks
// starts zeroed except for `reading` and `lines`, which it borrows. Its owner calls
// heaptrack_stacks_free.
#ifndef TRACED_FORMATS_HEAPTRACK_STACKS_H
#define TRACED_FORMATS_HEAPTRACK_STACKS_H

#include "formats/reader.h"

typedef struct {
  const Reading *reading;
  const LineReader *lines;  // for the offsets of warnings
  Buffer strings;           // StringId, or 0 for an unusable one
  Buffer locations;         // one for each instruction pointer
  Buffer frames;            // FrameId: those of each location, innermost first
  Buffer traces;            // StackId
  Buffer texts;
  Buffer name;
} HeaptrackStacks;

// `text` is NO_TEXT if it is unusable.
void heaptrack_add_string(HeaptrackStacks *stacks, Text text);

// `numbers` are those of an `i` line: the address, the module, and then the function, file and line
// of each frame, as far as they are known. An unusable line has none.
void heaptrack_add_location(HeaptrackStacks *stacks, const uint64_t *numbers, size_t count);

void heaptrack_add_trace(HeaptrackStacks *stacks, uint64_t location, uint64_t parent);

// Trace 0 is the empty stack. One that is not defined gives a placeholder and a warning.
StackId heaptrack_stack(const HeaptrackStacks *stacks, uint64_t trace);

void heaptrack_stacks_free(HeaptrackStacks *stacks);

#endif
