// Turns the FILE and TRACE operands of commands into entries, which the caller clears.
#ifndef TRACED_CLI_OPERANDS_H
#define TRACED_CLI_OPERANDS_H

#include "cli/options.h"
#include "store/store.h"

// "-" is standard input. The caller closes it. -1 on failure.
int operand_open(const char *operand, Error *error);

// Puts the operand before the error's message. Always false.
bool operand_blame(const char *operand, Error *error);

// Imports a file unless that has been done, and logs its warnings. Without `listed`, a new import
// is only cache.
bool operand_import(const Options *options, Store *store, const char *operand, bool listed,
                    Entry *entry, Error *error);

// An id, with or without "id:".
bool operand_find_id(Store *store, const char *operand, Entry *entry, Error *error);

// A file, or else an id.
bool operand_find_trace(const Options *options, Store *store, const char *operand, Entry *entry,
                        Error *error);

#endif
