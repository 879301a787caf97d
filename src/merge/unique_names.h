// Makes names distinct by numbering the repeats: `run`, `run#2`, `run#3`. A zeroed UniqueNames is
// empty, and its owner calls unique_names_free.
#ifndef TRACED_MERGE_UNIQUE_NAMES_H
#define TRACED_MERGE_UNIQUE_NAMES_H

#include "base/interner.h"

typedef struct {
  Interner taken;
  Buffer repeats;  // uint32_t, by id in `taken`: how many numbers have been tried after that name
} UniqueNames;

// Returns `name`, with a number if it has been returned before. The result is valid until the next
// call. Returns NO_TEXT on failure.
Text unique_names_add(UniqueNames *names, Text name, Error *error);

void unique_names_free(UniqueNames *names);

#endif
