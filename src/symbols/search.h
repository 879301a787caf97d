// Chooses the binary and the debug file of a module, from all the places that may have them.
#ifndef TRACED_SYMBOLS_SEARCH_H
#define TRACED_SYMBOLS_SEARCH_H

#include "base/warnings.h"
#include "symbols/debuginfod.h"
#include "symbols/file_index.h"
#include "symbols/module.h"

// Where to look, in this order. It borrows every member.
typedef struct {
  FileIndex *const *indexes;  // the files that came with the recording, and last --symbols
  size_t index_count;
  bool is_trusted;  // this machine's own files, and the paths in the input
  Debuginfod *server;
  Warnings *warnings;
} SearchPlaces;

// `build_id` may be empty. The caller closes the files, all of which are NULL if none was found.
ModuleFiles search_module(const SearchPlaces *places, const char *path, BuildId build_id,
                          Error *error);

// A file of perf's build-id cache in the user's home, such as "elf" or "kallsyms".
Path perf_cache_path(const BuildId *build_id, const char *name);

#endif
