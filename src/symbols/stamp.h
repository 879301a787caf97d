// Tells whether an import would find other symbols than an earlier one did.
#ifndef TRACED_SYMBOLS_STAMP_H
#define TRACED_SYMBOLS_STAMP_H

#include <stdbool.h>
#include <stdint.h>

// Equals no current stamp. It is for an import that could not get all that it might have.
enum { STAMP_INCOMPLETE = 1 };

// A hash of the settings, and of the name, size and time of each file under --symbols. For trusted
// input it also changes when debug packages are installed. It is never 0.
uint64_t symbols_current_stamp(bool is_trusted);

#endif
