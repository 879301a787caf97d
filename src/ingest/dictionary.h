// The distinct strings, frames and stacks of a trace being built: the only part of an import whose
// memory grows. A zeroed Dictionary is empty, and its owner calls dictionary_free.
// Functions that return an id return 0 on failure.
#ifndef TRACED_INGEST_DICTIONARY_H
#define TRACED_INGEST_DICTIONARY_H

#include "base/interner.h"
#include "ingest/records.h"
#include "store/trace_writer.h"

typedef struct {
  Interner strings;
  Interner frames;
  Interner stacks;
  Buffer frame_of_name;  // FrameId: the last one made with each string as its name
} Dictionary;

// Also 0, without an error, for NO_TEXT.
StringId dictionary_string(Dictionary *dictionary, Text text, Error *error);

static inline Value dictionary_value(const Dictionary *dictionary, StringId id) {
  return text_value(interner_key(&dictionary->strings, id));
}

FrameId dictionary_frame(Dictionary *dictionary, StringId name, StringId category, Error *error);

// The same from text, and quicker than looking up both strings.
FrameId dictionary_named_frame(Dictionary *dictionary, Text name, Text category, Error *error);

StackId dictionary_stack(Dictionary *dictionary, StackId parent, FrameId frame, Error *error);

// Writes the tables functions, frames and stacks.
bool dictionary_write(const Dictionary *dictionary, TraceWriter *writer, Error *error);

void dictionary_free(Dictionary *dictionary);

#endif
