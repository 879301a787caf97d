// The command line, parsed. Its strings point into argv and into the settings file's text.
// The owner calls options_free.
#ifndef TRACED_CLI_OPTIONS_H
#define TRACED_CLI_OPTIONS_H

#include "base/files.h"
#include "base/limits.h"
#include "export/export.h"
#include "export/rows.h"
#include "http/settings.h"
#include "store/catalog/selector.h"
#include "symbols/settings.h"
#include "upkeep/maintenance.h"

typedef enum {
  COMMAND_NONE,
  COMMAND_HTTPD,
  COMMAND_IMPORT,
  COMMAND_QUERY,
  COMMAND_TOP,
  COMMAND_ANNOTATE,
  COMMAND_EXPORT,
  COMMAND_MERGE,
  COMMAND_SYMBOLIZE,
  COMMAND_LIST,
  COMMAND_RM,
  COMMAND_CHECK,
  COMMAND_PUBLISH,
  COMMAND_HELP,
  COMMAND_VERSION,
} Command;

// An option that was not given and has no default is NULL or 0.
typedef struct {
  Command command;
  Command help_topic;  // for COMMAND_HELP; COMMAND_NONE asks for the overview
  const char **operands;
  size_t operand_count;
  Path store;
  bool strict;
  int64_t jobs;
  Limits limits;
  SymbolSettings symbols;
  RowFormat format;
  const char *sql_file;
  bool each;
  bool together;
  const char *then_sql;
  const ExportFormat *export_format;
  const char *output;
  const char *base;
  const char *fail_above;  // as written, like min_share
  const char *min_share;
  Selection selection;
  Selector selector;  // for the commands that make no trace
  // What import, merge and symbolize give to their traces.
  const char *name;
  Tags tags;
  const char *recorded;  // as written
  int64_t recorded_ms;
  bool confirms;  // --yes
  bool repairs;
  bool purges;

  ServerSettings server;
  MaintenanceSettings maintenance;
  int64_t max_store_size;
  int64_t express_size;

  // Raw values, from which some of the members above are derived.
  bool wants_help;
  bool wants_version;
  bool wants_daemon;
  bool is_unguarded;
  const char *store_name;
  const char *format_name;
  Buffer tag_words;           // const char *
  Buffer symbol_directories;  // const char *
  const char *since;
  const char *until;
  const char *last;
  const char *settings_file;
  Buffer settings_text;
} Options;

// As it is typed, for a command before COMMAND_HELP.
const char *command_name(Command command);

// Fails with ERROR_USAGE.
bool options_parse(int argc, char **argv, Options *options, Error *error);

// How many operands name traces: all but the SQL of a query.
static inline size_t options_trace_count(const Options *options) {
  return options->operand_count - (options->command == COMMAND_QUERY && !options->sql_file);
}

void options_free(Options *options);

#endif
