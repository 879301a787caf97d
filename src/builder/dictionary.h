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

// What a function has besides its name.
typedef struct {
  StringId file;
  StringId module;
  uint32_t start_line;
  uint32_t start_column;
} Definition;

typedef uint32_t MappingId;

// A Mapping, with its texts interned.
typedef struct {
  StringId file;
  StringId build_id;
  AddressKind kind;
} MappingKey;

// What a frame has besides its function.
typedef struct {
  StringId category;
  StringId file;  // of the line, or 0 for the function's
  uint32_t line;
  uint32_t has_own_name;  // whether its name differs from the function's
  StringId own_name;
  MappingId mapping;  // if 0, the key ends before it
  uint64_t address;
} FrameVariant;

// Functions and frames are pairs, so that a new name takes little memory and is hashed only once.
// A definition or variant that is all zeros has the id 0.
typedef struct {
  Interner strings;
  Interner definitions;  // Definition
  Interner variants;     // FrameVariant
  Interner mappings;     // MappingKey
  PairTable functions;   // pairs of name and definition
  PairTable frames;      // pairs of function and variant
  PairTable stacks;      // pairs of parent and frame
  Buffer frame_of_name;  // cache by StringId: the last slice frame with that name
  Buffer scratch;
} Dictionary;

// Returns 0 for NO_TEXT, without an error.
StringId dictionary_string(Dictionary *dictionary, Text text, Error *error);

static inline Value dictionary_value(const Dictionary *dictionary, StringId id) {
  return text_value(interner_key(&dictionary->strings, id));
}

// A frame that has an address but no name is named after the address, as in "libc.so.6+0x1327", and
// its module is the mapping's file unless it has another.
FrameId dictionary_frame(Dictionary *dictionary, const Frame *frame, Error *error);

// Returns 0 for a mapping without a file, without an error.
MappingId dictionary_mapping(Dictionary *dictionary, const Mapping *mapping, Error *error);

// Returns a copy of `frame` with another address. This spares interning its texts again.
FrameId dictionary_frame_at_address(Dictionary *dictionary, FrameId frame, MappingId mapping,
                                    uint64_t address, Error *error);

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

static inline Definition dictionary_definition(const Dictionary *dictionary, uint32_t id) {
  Definition definition = {0};
  if (id) INTERNER_GET(&dictionary->definitions, id, definition);
  return definition;
}

static inline FrameVariant dictionary_variant(const Dictionary *dictionary, uint32_t id) {
  FrameVariant variant = {0};
  Text key = interner_key(&dictionary->variants, id);
  if (id) memcpy(&variant, key.data, key.size);
  return variant;
}

// `parent` is 0 for a root.
static inline StackId dictionary_stack(Dictionary *dictionary, StackId parent, FrameId frame,
                                       Error *error) {
  return frame ? pair_table_add(&dictionary->stacks, (Pair){parent, frame}, error) : 0;
}

static inline StackId dictionary_parent_of(const Dictionary *dictionary, StackId stack) {
  return pair_table_get(&dictionary->stacks, stack).first;
}

// Frees the lookup tables. Afterwards only stacks may be added.
void dictionary_seal(Dictionary *dictionary);

void dictionary_free(Dictionary *dictionary);

#endif
