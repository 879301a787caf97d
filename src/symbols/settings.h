// Where symbols may come from. The process sets this once, before it starts any thread. It borrows
// its strings.
#ifndef TRACED_SYMBOLS_SETTINGS_H
#define TRACED_SYMBOLS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const char *const *directories;  // --symbols
  size_t directory_count;
  const char *debuginfod;  // --debuginfod, or NULL
  // Whether the input is the user's own, so that the paths in it and this machine's debug files may
  // be opened. The daemon never sets this.
  bool trusts_input;
} SymbolSettings;

extern SymbolSettings symbol_settings;

#endif
