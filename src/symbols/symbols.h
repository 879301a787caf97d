// Finds the files that name the code of a recording's modules, for one import.
//
//     Module *module = symbols_module(reading->symbols, path, build_id, error);
//     uint64_t address;
//     if (module && module_address_of_offset(module, file_offset, &address)) {
//       FrameList found = module_frames(module, address, error);
//       for (size_t i = 0; i < found.count; i++) use(&found.frames[i]);
//     }
//
// It looks among the files that came with the recording, then under --symbols, then on this machine
// if that is allowed, and last it asks debuginfod. A Symbols owns the modules that it returns, and
// is for one thread at a time.
#ifndef TRACED_SYMBOLS_SYMBOLS_H
#define TRACED_SYMBOLS_SYMBOLS_H

#include "base/warnings.h"
#include "symbols/bundle.h"
#include "symbols/module.h"

typedef struct Symbols Symbols;

typedef struct {
  Bundle *bundle;  // the files that came with the recording, or NULL
  bool is_upload;  // the paths in it are never opened, not even by a command
  const char *scratch_directory;
  Progress *progress;  // is only asked whether to go on
  Warnings *warnings;
} SymbolRequest;

// Borrows what `request` points to.
Symbols *symbols_create(SymbolRequest request, Error *error);

// The functions below return NULL if nothing is found, which is no error, and on failure. They
// remember their answers, and find nothing if `symbols` is NULL.

// `path` is as the recording gives it. `build_id` is hexadecimal, or empty if it was not recorded.
Module *symbols_module(Symbols *symbols, Text path, Text build_id, Error *error);

// Like symbols_module without a build id, but only among the bundle and --symbols. What this
// machine has at the path may be another build than the one that was recorded.
Module *symbols_given_module(Symbols *symbols, Text path, Error *error);

// A kallsyms file, which also covers the kernel's modules, or else vmlinux. Either may be from
// another boot: compare module_find_symbol of `_text` with the recording's to relocate addresses.
Module *symbols_kernel(Symbols *symbols, Text build_id, Error *error);

// For a recording without build ids: this machine's kernel, if `uname` gives these two names.
Module *symbols_running_kernel(Symbols *symbols, const char *hostname, const char *release,
                               Error *error);

// The file perf-PID.map, in which a JIT lists its code by the addresses in its process.
Module *symbols_jit_map(Symbols *symbols, int64_t pid, Error *error);

// The stamp (stamp.h) of the places that were searched, or 0 if nothing was asked for.
uint64_t symbols_stamp(const Symbols *symbols);

// Accepts NULL.
void symbols_destroy(Symbols *symbols);

#endif
