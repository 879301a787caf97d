// The table of flags for the command line and the settings file, with the member of Options that
// each sets. The options of a Selection are not in it. Nothing here owns memory.
#ifndef TRACED_CLI_FLAGS_H
#define TRACED_CLI_FLAGS_H

#include "cli/options.h"

typedef enum {
  FLAG_SWITCH,   // bool; it takes no value on the command line
  FLAG_YES_NO,   // bool
  FLAG_TEXT,     // const char *
  FLAG_LIST,     // Buffer of const char *; it may be repeated
  FLAG_NUMBER,   // int64_t
  FLAG_SIZE,     // int64_t
  FLAG_SECONDS,  // double
  FLAG_AGE,      // double; a unit is required, since a mistake would delete traces
} FlagType;

typedef struct {
  const char *name;
  size_t member;  // its offset in Options
  FlagType type;
  unsigned commands;           // COMMAND_BIT of each command that takes it; 0 for all
  const char *daemon_default;  // or NULL
  const char *short_name;      // or NULL
  int min_value;               // the range of a FLAG_NUMBER
  int max_value;
  bool is_setting;  // also allowed in a settings file
} Flag;

#define COMMAND_BIT(command) (1U << (command))

// Finds a flag by its long or short name, including the dashes. Returns NULL if there is none.
const Flag *flag_named(Text name);

bool flag_is_for(const Flag *flag, Command command);

// Borrows `value`. Fails with ERROR_USAGE.
bool flag_set(const Flag *flag, const char *value, Options *options, Error *error);

bool flags_set_daemon_defaults(Options *options, Error *error);

#endif
