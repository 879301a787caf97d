// Reads Ruby's Marshal format, version 4.8, as data: no class is looked up, and nothing is run.
//
//     MarshalItem list = marshal_begin(reader);
//     while (marshal_step(reader, &list)) sum += marshal_take(reader).value.integer;
//
// After each step the caller reads exactly one element, or a key and a value. Damage is recorded as
// a warning and stops the reader, as does any failure in `error`: every item is then nil.
//
// The owner sets `input`, `warnings` and `error`, which are borrowed, zeroes the rest, and calls
// marshal_reader_free.
#ifndef TRACED_INPUT_MARSHAL_MARSHAL_H
#define TRACED_INPUT_MARSHAL_MARSHAL_H

#include "base/interner.h"
#include "base/value.h"
#include "base/warnings.h"
#include "input/stream.h"

#define MARSHAL_SIGNATURE TEXT("\x04\x08")

typedef struct {
  Window *input;  // after the signature
  Warnings *warnings;
  Error *error;
  bool stopped;

  // The format numbers symbols and objects as they appear, and links to them when they recur.
  Interner texts;
  Buffer symbols;  // uint32_t: the id in `texts` of each
  Buffer targets;  // the strings and numbers among the objects, in order
  int64_t object_count;

  Buffer unfinished;  // MarshalRest: the items around the one being skipped
  Buffer digits;
} MarshalReader;

typedef enum {
  MARSHAL_NIL,
  MARSHAL_TRUE,
  MARSHAL_FALSE,
  MARSHAL_NUMBER,
  MARSHAL_TEXT,     // a string, symbol or regular expression, or the name of a class
  MARSHAL_ARRAY,    // elements follow
  MARSHAL_HASH,     // pairs follow
  MARSHAL_OBJECT,   // pairs follow: the variables of an object, or the members of a struct
  MARSHAL_WRAPPER,  // one element follows, the result of the object's marshal_dump
  MARSHAL_BYTES,    // an object in its class's own encoding
  MARSHAL_LINK,     // an earlier object of which the reader has no copy
} MarshalKind;

// What is still unread of an item, in the order of the input.
typedef struct {
  int64_t values;
  bool has_default;       // of a hash
  bool has_variables;     // such as a string's encoding
  bool is_numbered_last;  // it gets its object number only after its variables
} MarshalRest;

typedef struct {
  MarshalKind kind;
  Value value;          // of a number; NULL_VALUE if that is not finite
  uint32_t text;        // of text or bytes, in any encoding; for marshal_text
  uint32_t class_name;  // of an object, wrapper or bytes; for marshal_text
  int64_t object;       // its number, or that of a link's target; -1 if it has none yet
  MarshalRest rest;
} MarshalItem;

// Valid until the reader's next use. NO_TEXT for 0.
static inline Text marshal_text(const MarshalReader *reader, uint32_t id) {
  return interner_key(&reader->texts, id);
}

static inline bool marshal_has_pairs(const MarshalItem *item) {
  return item->kind == MARSHAL_HASH || item->kind == MARSHAL_OBJECT;
}

// Starts the next item. The caller then steps through all its elements, or calls marshal_end.
MarshalItem marshal_begin(MarshalReader *reader);

// Skips what is left of the item.
void marshal_end(MarshalReader *reader, MarshalItem *item);

// Moves to the next element or pair. After the last it ends the item, and is false.
static inline bool marshal_step(MarshalReader *reader, MarshalItem *item) {
  if (item->rest.values && !reader->stopped) {
    item->rest.values -= 1 + marshal_has_pairs(item);
    return true;
  }
  marshal_end(reader, item);
  return false;
}

// Begins and ends the next item.
MarshalItem marshal_take(MarshalReader *reader);

// A faster marshal_take for long lists of integers. It keeps no copy for links, so memory stays
// flat. False if the item is not an integer.
bool marshal_take_integer(MarshalReader *reader, int64_t *integer);

// Records a warning at the current offset.
void marshal_warn(const MarshalReader *reader, WarningKind kind);

// Call after the outermost item, to warn of anything that follows. False if there has been a
// failure.
bool marshal_finish(MarshalReader *reader);

void marshal_reader_free(MarshalReader *reader);

#endif
