#include "cli/commands.h"
#include "cli/console.h"
#include "cli/operands.h"

bool command_rm(const Options *options, Store *store, Error *error) {
  if (!options->operand_count) return FAIL(error, ERROR_USAGE, "rm takes at least one id");
  for (size_t i = 0; i < options->operand_count; i++) {
    Entry entry = {0};
    Error failure = {0};
    if (!operand_find_id(store, options->operands[i], &entry, &failure) ||
        !store_remove(store, entry.id, &failure)) {
      console_defer_failure(error, &failure);
    }
    entry_clear(&entry);
  }
  return !error_occurred(error);
}
