// Where symbols may come from. The process sets this once, before it starts any thread. It borrows
// its strings.
#ifndef TRACED_SYMBOLS_SETTINGS_H
#define TRACED_SYMBOLS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

typedef struct {
  const char *const *directories;  // --symbols
  size_t directory_count;
  const char *debuginfod;  // --debuginfod, or NULL
  // A command works for the user who runs it, so it may open the paths in that user's own files,
  // and follow links out of --symbols. The daemon works for others.
  bool is_command;
} SymbolSettings;

extern SymbolSettings symbol_settings;

#endif
