// Writes a copy of a trace file in which frames that lacked a symbol have one. Nothing here owns
// memory.
#ifndef TRACED_IMPORT_SYMBOLIZE_H
#define TRACED_IMPORT_SYMBOLIZE_H

#include "import/convert.h"
#include "symbols/symbols.h"

// Makes the conversion's output from the stored trace at `path`, which is called `name`. It takes
// binaries from the conversion's bundle and the usual places. Fails with ERROR_BAD_INPUT, and says
// why, if no frame would gain a symbol.
bool symbolize_stored(const char *path, const char *name, const Conversion *conversion,
                      Error *error);

// For a reader that keeps addresses and does not look them up: replaces the conversion's finished
// output, if `symbols` has anything to add. `warnings` are those that `symbols` adds to.
bool symbolize_converted(Symbols *symbols, Warnings *warnings, const Conversion *conversion,
                         Error *error);

#endif
