#include <unistd.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/operands.h"

bool command_symbolize(const Options *options, Store *store, Error *error) {
  Entry entry;
  bool ok = operands_symbolize(options, store, &entry, error) &&
            console_write(STDOUT_FILENO, text_of(path_format("%s\n", entry.id.text).text), error);
  entry_clear(&entry);
  return ok;
}
