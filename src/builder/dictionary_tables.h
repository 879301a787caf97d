// Stores a Dictionary as the tables functions, frames and stacks. Nothing here owns memory.
#ifndef TRACED_BUILDER_DICTIONARY_TABLES_H
#define TRACED_BUILDER_DICTIONARY_TABLES_H

#include "builder/dictionary.h"
#include "store/tracefile/trace_writer.h"

// A function without a file gets the location that its name holds, if any.
bool dictionary_write(const Dictionary *dictionary, TraceWriter *writer, Error *error);

#endif
