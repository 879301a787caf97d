// Turns the FILE and TRACE operands of commands into entries and open traces.
#ifndef TRACED_CLI_OPERANDS_H
#define TRACED_CLI_OPERANDS_H

#include "analysis/question.h"
#include "cli/options.h"
#include "store/store.h"

// Puts the operand before the error's message. Always false.
bool operand_blame(const char *operand, Error *error);

// Imports a file or directory unless that has been done, and logs its warnings. Without `listed`, a
// new import is only cache. The caller clears the entry, as for the next.
bool operand_import(const Options *options, Store *store, const char *operand, bool listed,
                    Entry *entry, Error *error);

// An id, with or without "id:".
bool operand_find_id(Store *store, const char *operand, Entry *entry, Error *error);

// The traces that a command works on. It starts zeroed, and its owner calls subject_close.
typedef struct {
  Store *store;
  Entry entry;
  Entry base_entry;
  Progress progress;
  Question question;
} Subject;

// Opens the merge of the first `count` operands, each a file, a directory or an id; and the base,
// if there is one. With `listed`, the merge is stored for good, also if it is of one.
bool subject_open(Subject *subject, const Options *options, Store *store, size_t count, bool listed,
                  Error *error);

void subject_close(Subject *subject);

#endif
