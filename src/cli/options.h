// The command line, parsed. Its strings point into argv; the owner calls options_free.
#ifndef TRACED_CLI_OPTIONS_H
#define TRACED_CLI_OPTIONS_H

#include "base/files.h"
#include "export/export.h"
#include "export/rows.h"
#include "http/settings.h"

typedef enum {
  COMMAND_NONE,
  COMMAND_HTTPD,
  COMMAND_IMPORT,
  COMMAND_QUERY,
  COMMAND_TOP,
  COMMAND_EXPORT,
  COMMAND_MERGE,
  COMMAND_LIST,
  COMMAND_RM,
  COMMAND_HELP,
  COMMAND_VERSION,
} Command;

typedef struct {
  Command command;
  const char **operands;
  size_t operand_count;
  Path store;
  bool strict;
  size_t jobs;
  RowFormat format;
  const char *sql_file;
  const ExportFormat *export_format;  // NULL if not given, as are the next two
  const char *output;
  const char *base;
  Selection selection;
  ServerSettings server;
} Options;

// Fails with ERROR_USAGE.
bool options_parse(int argc, char **argv, Options *options, Error *error);

void options_free(Options *options);

#endif
