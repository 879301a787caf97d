// The names of a callgrind file, which may be compressed: "(3) main" defines the number 3, and
// "(3)" uses it. The owner sets `reading`, zeroes the rest, and calls callgrind_names_free.
#ifndef TRACED_FORMATS_CALLGRIND_NAMES_H
#define TRACED_FORMATS_CALLGRIND_NAMES_H

#include "formats/reader.h"

// Each kind is numbered separately.
typedef enum { NAME_OF_OBJECT, NAME_OF_FILE, NAME_OF_FUNCTION, NAME_KIND_COUNT } CallgrindNameKind;

typedef struct {
  StringId text;   // in the dictionary; 0 for an unknown object or file
  bool is_nested;  // callgrind's "name'2": the calls of a function that was running already
} CallgrindName;

typedef struct {
  const Reading *reading;
  PairTable numbers;                      // pairs of number and kind
  Buffer names;                           // CallgrindName, by id in `numbers`, minus 1
  Buffer small_numbers[NAME_KIND_COUNT];  // id arrays, which save hashing the usual numbers
  Buffer demangled;
} CallgrindNames;

// Reads what follows "fn=" or the like at `offset`. Warns if that is a number without a name.
CallgrindName callgrind_name(CallgrindNames *names, CallgrindNameKind kind, Text text,
                             int64_t offset);

void callgrind_names_free(CallgrindNames *names);

#endif
