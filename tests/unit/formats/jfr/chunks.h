// Writes small JFR chunks from text. Everything returned lives until the test ends.
//
// Records are separated by semicolons. Each is its type's id and then its fields: a number is a
// varint, 'text' a string, and xFF raw bytes. "M" stands for the metadata, with the types listed in
// chunks.c. Times are in ticks, two to the nanosecond, and the chunk starts at 1000.
#ifndef TRACED_TESTS_UNIT_FORMATS_JFR_CHUNKS_H
#define TRACED_TESTS_UNIT_FORMATS_JFR_CHUNKS_H

#include "support/support.h"

// Offsets in a chunk's header.
enum { AT_MAJOR = 5, AT_STATE = 64, CHUNK_HEADER_SIZE = 68 };

// A | starts another chunk, a second later.
Buffer *jfr_chunks(const char *text);

#endif
