// The distinct functions of both sides of a comparison, which are called symbols here. A function
// that is equal on both sides is one symbol. It owns copies of their names. A zeroed Symbols is
// empty, and its owner calls symbols_free.
#ifndef TRACED_ANALYSIS_MATCHING_SYMBOLS_H
#define TRACED_ANALYSIS_MATCHING_SYMBOLS_H

#include "analysis/matching/file_set.h"
#include "store/tracefile/frame.h"

typedef uint32_t SymbolId;  // from 1

typedef struct {
  uint32_t name;  // an id in Symbols.names, like `stem` and `pool`
  FileId file;
  FileId module;
  uint32_t line;  // the line in its name, or else where it starts
  uint32_t column;
} SymbolKey;

typedef struct {
  SymbolKey key;
  uint32_t stem;     // the name without its location
  SymbolId partner;  // its match by a looser rule, or 0; in a pool, any member of the other side
  uint32_t pool;     // if several symbols are summed as one, their common name; else 0
  uint8_t sides;
  bool is_one_line;  // its name holds a line being executed, so it is only part of a function
} Symbol;

typedef struct {
  Interner names;
  FileSet files;
  FileSet modules;  // without their directories
  Interner keys;
  Buffer symbols;  // Symbol, by id from 1
} Symbols;

// Returns 0 on failure.
SymbolId symbols_add(Symbols *symbols, Frame function, int side, Error *error);

static inline uint32_t symbols_count(const Symbols *symbols) {
  return (uint32_t)BUFFER_COUNT(Symbol, &symbols->symbols);
}

static inline Symbol *symbol_of(const Symbols *symbols, SymbolId id) {
  return BUFFER_ITEMS(Symbol, &symbols->symbols) + (id - 1);
}

static inline bool symbol_has_location_in_name(const Symbol *symbol) {
  return symbol->stem != symbol->key.name;
}

void symbols_free(Symbols *symbols);

#endif
