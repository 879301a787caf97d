#include "analysis/matching/symbols.h"

#include "builder/name_location.h"

SymbolId symbols_add(Symbols *symbols, Frame function, int side, Error *error) {
  NameLocation location = {0};
  bool is_located = name_location(function.name, &location);
  SymbolKey key = {.line = (uint32_t)(is_located ? location.line : function.start_line),
                   .column = (uint32_t)(is_located ? 0 : function.start_column)};
  key.name = interner_add(&symbols->names, function.name.data ? function.name : TEXT(""), error);
  key.file = file_set_add(&symbols->files, function.file.size ? function.file : location.file, side,
                          error);
  // Two builds of a program are rarely in the same directory.
  key.module = file_set_add(&symbols->modules, without_directory(function.module), side, error);
  SymbolId id = error_occurred(error) ? 0 : interner_add(&symbols->keys, KEY_OF(key), error);
  if (id > symbols_count(symbols)) {
    Symbol symbol = {key, key.name, .is_one_line = location.line && !location.is_definition};
    if (is_located) symbol.stem = interner_add(&symbols->names, location.function, error);
    if (!symbol.stem || !BUFFER_PUSH(&symbols->symbols, symbol)) return FAIL_MEMORY(error);
  }
  if (!id) return 0;
  Symbol *symbol = symbol_of(symbols, id);
  symbol->sides |= (uint8_t)(1U << side);
  if (function.start_line) symbol->is_one_line = false;
  return id;
}

void symbols_free(Symbols *symbols) {
  interner_free(&symbols->names);
  file_set_free(&symbols->files);
  file_set_free(&symbols->modules);
  interner_free(&symbols->keys);
  buffer_free(&symbols->symbols);
}
