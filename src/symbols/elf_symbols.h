// Reads the functions of a binary from its symbol tables. The stubs through which it calls other
// libraries have no symbols, and are named as perf names them: `memcpy@plt`.
#ifndef TRACED_SYMBOLS_ELF_SYMBOLS_H
#define TRACED_SYMBOLS_ELF_SYMBOLS_H

#include "symbols/elf_file.h"
#include "symbols/symbol_table.h"

// Either file may be NULL. The caller frees `table`, also after a failure.
bool elf_symbols_read(const ElfFile *binary, const ElfFile *debug, SymbolTable *table,
                      Error *error);

#endif
