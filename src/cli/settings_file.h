// Reads a file of "name = value" lines, whose names are those of flags.
#ifndef TRACED_CLI_SETTINGS_FILE_H
#define TRACED_CLI_SETTINGS_FILE_H

#include "cli/options.h"

// Applies the settings that the command takes, and ignores the others. Their strings point into
// `options->settings_text`. Fails with ERROR_USAGE, naming the line.
bool settings_file_apply(const char *path, Options *options, Error *error);

#endif
