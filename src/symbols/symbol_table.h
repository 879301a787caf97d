// Names for ranges of addresses. A zeroed SymbolTable is empty. Its owner adds symbols, calls
// symbol_table_finish, and at last symbol_table_free. It copies the names.
#ifndef TRACED_SYMBOLS_SYMBOL_TABLE_H
#define TRACED_SYMBOLS_SYMBOL_TABLE_H

#include "symbols/ranges.h"

// Of several symbols at one address, the one that comes last here names it.
typedef enum { BINDING_WEAK, BINDING_LOCAL, BINDING_GLOBAL } Binding;

typedef struct {
  uint64_t start;
  uint64_t end;
  bool is_unsized;  // it ends at the next symbol, and `end` is only a bound
  Binding binding;
} Symbol;

typedef struct {
  Buffer entries;
  Buffer names;
  Ranges ranges;
} SymbolTable;

// A symbol with an empty name only ends the one before it. A failure is reported by
// symbol_table_finish.
void symbol_table_add(SymbolTable *table, Text name, Symbol symbol);

typedef enum {
  ALIASES_BY_BINDING,  // symbols at one address are names for the same code
  ALIASES_LAST_WINS,   // the later replaced the earlier
} Aliases;

bool symbol_table_finish(SymbolTable *table, Aliases aliases, Error *error);

// Returns empty text if no symbol contains `address`.
Text symbol_table_name_at(const SymbolTable *table, uint64_t address);

bool symbol_table_find(const SymbolTable *table, Text name, uint64_t *address);

void symbol_table_free(SymbolTable *table);

#endif
