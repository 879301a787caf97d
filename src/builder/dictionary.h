// Interns the strings, functions, frames and stacks of a trace being built. This is the only part
// of an import whose memory grows. A zeroed Dictionary is empty, and its owner calls
// dictionary_free. Functions that return an id return 0 on failure, and also after an earlier
// failure.
#ifndef TRACED_BUILDER_DICTIONARY_H
#define TRACED_BUILDER_DICTIONARY_H

#include "base/interner.h"
#include "base/pair_table.h"
#include "builder/records.h"
#include "store/tracefile/frame.h"
#include "store/tracefile/trace_writer.h"

typedef struct {
  Interner strings;
  Interner functions;
  Interner frames;
  PairTable stacks;      // pairs of parent and frame
  Buffer frame_of_name;  // cache by StringId: the last slice frame with that name
  Buffer scratch;
} Dictionary;

// Returns 0 for NO_TEXT, without an error.
StringId dictionary_string(Dictionary *dictionary, Text text, Error *error);

static inline Value dictionary_value(const Dictionary *dictionary, StringId id) {
  return text_value(interner_key(&dictionary->strings, id));
}

FrameId dictionary_frame(Dictionary *dictionary, const Frame *frame, Error *error);

// Fast paths for a frame that has only a name and a category.
FrameId dictionary_slice_frame(Dictionary *dictionary, StringId name, StringId category,
                               Error *error);
FrameId dictionary_named_frame(Dictionary *dictionary, Text name, Text category, Error *error);

// Returns a copy of `frame` with another line.
FrameId dictionary_frame_at_line(Dictionary *dictionary, FrameId frame, int64_t line, Error *error);

// Returns a copy of `frame` with another file and line, but the same function. This is for formats
// that give a source location for only some samples, and where it may be in another file: in
// inlined code, or in a lazily evaluated argument in R. A function that has no file is stored with
// the file of these frames, if they all agree.
FrameId dictionary_frame_in_file(Dictionary *dictionary, FrameId frame, StringId file, int64_t line,
                                 Error *error);

FunctionId dictionary_function_of(const Dictionary *dictionary, FrameId frame);

// `parent` is 0 for a root.
static inline StackId dictionary_stack(Dictionary *dictionary, StackId parent, FrameId frame,
                                       Error *error) {
  return frame ? pair_table_add(&dictionary->stacks, (Pair){parent, frame}, error) : 0;
}

static inline StackId dictionary_parent_of(const Dictionary *dictionary, StackId stack) {
  return pair_table_get(&dictionary->stacks, stack).first;
}

// Frees the lookup tables of strings, functions and frames. Afterwards only stacks may be added.
void dictionary_seal(Dictionary *dictionary);

// Writes the tables functions, frames and stacks. A function without a file gets the location that
// its name holds, if any.
bool dictionary_write(const Dictionary *dictionary, TraceWriter *writer, Error *error);

void dictionary_free(Dictionary *dictionary);

#endif
