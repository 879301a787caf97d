// Turns the FILE and TRACE operands of commands into entries and open traces.
#ifndef TRACED_CLI_OPERANDS_H
#define TRACED_CLI_OPERANDS_H

#include "cli/options.h"
#include "import/merge_plan.h"

// Prefixes the error's message with the operand. Always returns false.
bool operand_prefix_error(const char *operand, Error *error);

// Imports a file, a directory or a merge. It is split into begin, run and end, so that several
// imports can run at once. Set the first group of members, whose pointers are borrowed, and zero
// the rest. Call all three steps, even after a failure.
typedef struct {
  const Options *options;
  Store *store;
  bool listed;                       // if false, a new import is only cached
  const atomic_size_t *shown_index;  // whose progress is shown; if NULL, always this one's
  size_t index;

  Entry entry;
  int fd;
  bool is_merge;
  bool is_stored;  // the operand is an id
  MergePlan plan;
  const char *operand;  // named in an error message, unless it is NULL
  Error failure;
} OperandImport;

// Unless `merges` is set, there must be exactly one operand, and it must not be an id.
void operand_import_begin(OperandImport *import, const char *const *operands, size_t count,
                          bool merges);

// Like operand_import_begin for one operand, which may also be an id.
void operand_import_begin_any(OperandImport *import, const char *const *operand);

// May run on any thread. Does nothing if an earlier import of the same input is still valid.
void operand_import_run(OperandImport *import);

// Logs the warnings, and hands over the entry, which the caller clears.
bool operand_import_end(OperandImport *import, Entry *entry, Error *error);

// Looks up an operand that is an id or a label (see catalog_find), with or without the prefix
// "id:".
bool operand_find_id(Store *store, const char *operand, Entry *entry, Error *error);

// Returns the id or label that the operand is, without "id:", or NULL for a file.
const char *operand_as_id(const char *operand);

// Whether the operand is a file of the user's, or a stored trace that was imported from one. An
// upload is not, and neither is a stored trace that was made from others.
bool operand_is_own_file(Store *store, const char *operand);

// If the operand is a label, says on standard error that it stood for `entry`.
void operand_log_if_label(const char *operand, const Entry *entry);

// Finds an operand that is an id, and imports a file or directory into the cache. `compared` is
// NULL, unless the operand is a base; see catalog_find_base.
bool operand_find_trace(const Options *options, Store *store, const char *operand,
                        const char *compared, Entry *entry, Error *error);

// Appends the id that the operand stands for, or the ids of earlier imports of its unchanged file
// or directory, each after a space. It imports nothing.
bool operand_list_ids(Store *store, const char *operand, Buffer *ids, Error *error);

// Merges the first `count` operands. Unless `listed`, the merge is only cached.
bool operands_merge(const Options *options, Store *store, size_t count, bool listed, Entry *entry,
                    Error *error);

// Stores a copy of the first operand with symbols. The others are binaries.
bool operands_symbolize(const Options *options, Store *store, Entry *entry, Error *error);

// Rebuilds the trace first, if it has been evicted.
Trace *operand_open_trace(const Options *options, Store *store, Entry *entry, Error *error);

// A trace that was read from a pipe can never be a cache hit, so its command removes it.
static inline bool operand_is_single_use(const Entry *entry) {
  return !entry->listed && !*entry->path.text;
}

#endif
