// Gives symbols to the frames of one trace while a merge copies it. A frame that lacks a symbol
// becomes the frames at its address, inlined ones included. Which those are depends on whether it
// is a leaf or a caller, so stacks are rebuilt, and a stack as a leaf only once something uses it.
//
// The owner sets the first three members, which it borrows, and zeroes the rest. It passes all
// frames and then all stacks in the order of their ids, and finally calls symbolizer_free.
#ifndef TRACED_MERGE_SYMBOLIZER_H
#define TRACED_MERGE_SYMBOLIZER_H

#include "builder/dictionary.h"
#include "store/tracefile/trace.h"
#include "symbols/symbols.h"

typedef struct {
  Symbols *symbols;
  Dictionary *dictionary;  // of the merge
  Error *error;

  Interner texts;
  Interner mappings;
  Buffer modules;  // MappedModule, in the order of `mappings`
  Buffer frames;   // by the trace's id, less 1
  Buffer bare_frames;
  Buffer found;   // FrameId: the frames at each address that was looked up, leaf first
  Buffer stacks;  // by the trace's id, less 1
} Symbolizer;

// Whether `symbols` names any frame of the trace that lacks a symbol. This looks for every module
// that has such frames, so `symbols` has then given all its warnings.
bool symbolizer_would_help(Symbols *symbols, const Trace *trace, Error *error);

// Returns the frame's id in the merge. That is 0 if it may get a symbol, unless `is_needed` is set.
FrameId symbolizer_add_frame(Symbolizer *symbolizer, const Frame *frame, bool is_needed);

// Both take the trace's ids, and check them. The second returns the merge's id.
void symbolizer_add_stack(Symbolizer *symbolizer, int64_t parent, int64_t frame);
StackId symbolizer_stack(Symbolizer *symbolizer, int64_t stack);

void symbolizer_free(Symbolizer *symbolizer);

#endif
