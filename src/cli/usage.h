// What --help prints. It owns no memory.
#ifndef TRACED_CLI_USAGE_H
#define TRACED_CLI_USAGE_H

#include "cli/options.h"

// Appends a command's options and examples, or for COMMAND_NONE the list of commands.
void usage_write(Command command, Buffer *out);

#endif
