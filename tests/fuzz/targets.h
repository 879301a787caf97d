// The fuzz targets. Each borrows its input, which is padded as by buffer_pad.
#ifndef TRACED_FUZZ_TARGETS_H
#define TRACED_FUZZ_TARGETS_H

#include "base/text.h"

// Runs one reader and the builder, up to a finished trace. `formats` lists the reader's names from
// formats.c, each between spaces. Input that is detected as another format is skipped.
void fuzz_reader(Text input, const char *formats);

// A whole file as a user supplies it: compressed, archived or plain, in any format.
void fuzz_file(Text input);

// An ELF file: its symbols, DWARF and rules for unwinding.
void fuzz_binary(Text input);

// The JSON scanner, its numbers and its repairs.
void fuzz_json(Text input);

// Reads a stored trace after corrupting it as the input describes.
void fuzz_blocks(Text input);

#endif
