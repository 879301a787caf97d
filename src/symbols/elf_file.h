// A program, library or debug file, opened with libelf. Its owner calls elf_file_close.
#ifndef TRACED_SYMBOLS_ELF_FILE_H
#define TRACED_SYMBOLS_ELF_FILE_H

#include <gelf.h>

#include "base/buffer.h"
#include "symbols/build_id.h"
#include "symbols/file_view.h"

typedef struct {
  FileView view;
  Elf *elf;
  BuildId build_id;
  bool is_linked;   // a program or library, or the debug file of one
  bool has_code;    // false for a debug file
  bool has_symtab;  // .symtab, which unlike .dynsym also has the local functions
  bool has_dwarf;
} ElfFile;

bool is_elf(Text head);

// Takes over `view`. Returns NULL on failure, and without an error if it is no ELF file.
ElfFile *elf_file_open(FileView view, Error *error);

// Returns the section with this name and fills in its header, or returns NULL.
Elf_Scn *elf_file_section(const ElfFile *file, const char *name, GElf_Shdr *header);

// The name of a section, or "".
const char *elf_file_section_name(const ElfFile *file, const GElf_Shdr *header);

// Adds to `total` how many bytes libdw will allocate to decompress the file's sections. Returns
// false if a section states a size that it cannot have.
bool elf_file_add_decompressed_size(const ElfFile *file, size_t *total);

// A part of the binary that is loaded into memory.
typedef struct {
  uint64_t offset;
  uint64_t size;
  uint64_t address;
} Segment;

// Appends the Segments of the binary, also if `file` is only its debug file.
void elf_file_segments(const ElfFile *file, Buffer *segments);

// Whether `debug` was split from `binary`, by their build ids or else the CRC in .gnu_debuglink.
bool elf_file_is_debug_of(const ElfFile *debug, const ElfFile *binary);

// Accepts NULL.
void elf_file_close(ElfFile *file);

#endif
