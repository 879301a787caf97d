#include "cli/commands.h"
#include "cli/console.h"
#include "cli/operands.h"

bool command_import(const Options *options, Store *store, Error *error) {
  Buffer out = {0};
  for (size_t i = 0; i < options->operand_count && !console_stop_signal(); i++) {
    Entry entry = {0};
    Error failure = {0};
    if (operand_import(options, store, options->operands[i], true, &entry, &failure)) {
      buffer_printf(&out, "%s\n", entry.id.text);
      console_flush(&out, &failure);
    }
    if (error_occurred(&failure)) console_defer_failure(error, &failure);
    entry_clear(&entry);
  }
  buffer_free(&out);
  return !error_occurred(error);
}
