// Reads the symbol tables that are text: kallsyms, with lines such as `ffffffff81000000 T _text`,
// and the perf-PID.map of a JIT, with lines such as `7f3a00c0 1a0 Main::run`. Other lines are
// skipped. The caller frees the table, also after a failure.
#ifndef TRACED_SYMBOLS_TEXT_TABLES_H
#define TRACED_SYMBOLS_TEXT_TABLES_H

#include "symbols/symbol_table.h"

bool kallsyms_read(Text text, SymbolTable *table, Error *error);
bool jit_map_read(Text text, SymbolTable *table, Error *error);

// `name` is a base name. That of a kallsyms file may have more in it, as `kallsyms.txt` has.
bool is_kallsyms(Text name, Text head);
bool is_kallsyms_name(Text name);
bool is_jit_map_name(Text name);

#endif
