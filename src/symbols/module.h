// The code of one program, library, kernel or JIT: turns its addresses into frames. Addresses are
// those of the ELF file, as `nm` prints them. Symbols and DWARF are read when first needed. A
// Module owns its files, and is for one thread at a time.
#ifndef TRACED_SYMBOLS_MODULE_H
#define TRACED_SYMBOLS_MODULE_H

#include <elfutils/libdw.h>

#include "store/tracefile/frame.h"
#include "symbols/elf_file.h"
#include "symbols/symbol_table.h"

typedef struct Module Module;

// The files of one build. `binary` or `debug` may be NULL, but not both.
typedef struct {
  ElfFile *binary;      // has the code, and usually .eh_frame
  ElfFile *debug;       // has what was stripped from it
  ElfFile *supplement;  // has the DWARF that dwz moved out of either, if any
  bool is_trusted;      // the .dwo files that they name may be opened
} ModuleFiles;

// Both take over their argument, even after a failure.
Module *module_from_files(ModuleFiles files, Error *error);
Module *module_from_table(SymbolTable table, Error *error);

// Turns an offset in the binary into an address. Returns false if no segment has that offset.
bool module_address_of_offset(const Module *module, uint64_t offset, uint64_t *address);

// The address at which the first segment starts, from which samply counts.
uint64_t module_base_address(const Module *module);

typedef struct {
  const Frame *frames;
  size_t count;
} FrameList;

// Returns the frames at `address`, leaf first: any that were inlined, and last the function that
// has the symbol. There are none if the address has no name. They have demangled names, files and
// lines, but no module, and are valid until the next call. It takes about a microsecond, so readers
// remember the resulting ids.
FrameList module_frames(Module *module, uint64_t address, Error *error);

// The same for a caller. `call_address` is its return address less 1, which lies in the call. It
// also finds the trampoline that a signal handler returns to, which no call precedes.
FrameList module_caller_frames(Module *module, uint64_t call_address, Error *error);

// Finds a symbol by its mangled name, in time proportional to the number of symbols.
bool module_find_symbol(Module *module, Text name, uint64_t *address, Error *error);

// For unwinding: the binary, or else the debug file. NULL if the module is only a table.
Elf *module_elf(const Module *module);

// For unwinding: the rules at `address`, from .eh_frame or else .debug_frame, or NULL. The caller
// passes them to free. `file` is set to the file that has them, which the Module owns.
Dwarf_Frame *module_call_frame(Module *module, uint64_t address, Elf **file, Error *error);

// Accepts NULL.
void module_destroy(Module *module);

#endif
