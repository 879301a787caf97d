// Finds the lines and inlined functions at an address, in DWARF. A compilation unit is indexed when
// it is first needed. Damaged DWARF gives fewer frames, not an error. A DebugInfo borrows its
// files, and its owner calls debug_info_close.
//
// libdw would open the files that DWARF names by itself. It is given the supplementary file, or no
// DWARF that needs one, and is asked for split DWARF only if the input is trusted.
#ifndef TRACED_SYMBOLS_DEBUG_INFO_H
#define TRACED_SYMBOLS_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "symbols/elf_file.h"

typedef struct DebugInfo DebugInfo;

// Reads the path and build id of the supplementary file that the DWARF of `file` needs. Returns
// false if it needs none.
bool debug_info_supplement(const ElfFile *file, Text *path, BuildId *build_id);

// `supplement` may be NULL. Returns NULL on failure, and without an error if no DWARF is usable.
DebugInfo *debug_info_open(const ElfFile *file, const ElfFile *supplement, bool is_trusted,
                           Error *error);

// Appends the Frames at `address`, leaf first, with mangled names. The name of the last may be
// unknown. Their texts are valid until the next call.
void debug_info_frames(DebugInfo *info, uint64_t address, Buffer *frames, Error *error);

// The rules of .debug_frame, or NULL.
Dwarf_CFI *debug_info_call_frames(DebugInfo *info);

// Accepts NULL.
void debug_info_close(DebugInfo *info);

#endif
