// Mutators that keep an input's syntax valid. Byte-level mutations mostly break the syntax, so they
// seldom reach the code that handles the values. Nothing here owns memory.
#ifndef TRACED_FUZZ_MUTATORS_H
#define TRACED_FUZZ_MUTATORS_H

#include "base/buffer.h"

// Appends a mutated copy of the padded `input` to `out`. Returns false if it finds nothing to
// change.
typedef bool (*Mutator)(Text input, Buffer *out);

// Replaces a decimal number with a boundary value.
bool mutate_number(Text input, Buffer *out);

// Calls mutate_number, or replaces, repeats or removes a JSON value.
bool mutate_json(Text input, Buffer *out);

// Changes, repeats or removes a field at any depth, and fixes the enclosing messages' lengths.
bool mutate_protobuf(Text input, Buffer *out);

// Implements LLVMFuzzerCustomMutator. Half of the mutations are left to libFuzzer's own mutator.
size_t mutate_input(Mutator mutate, uint8_t *data, size_t size, size_t capacity, unsigned seed);

#endif
