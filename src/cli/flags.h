// The table of flags, with the member of Options that each sets. The command line, the settings
// file and --help all work from it. Nothing here owns memory.
#ifndef TRACED_CLI_FLAGS_H
#define TRACED_CLI_FLAGS_H

#include "cli/options.h"

typedef enum {
  FLAG_SWITCH,     // bool; it takes no value on the command line
  FLAG_YES_NO,     // bool
  FLAG_TEXT,       // const char *
  FLAG_LIST,       // Buffer of const char *; it may be repeated
  FLAG_NUMBER,     // int64_t
  FLAG_SIZE,       // int64_t
  FLAG_SECONDS,    // double
  FLAG_AGE,        // double; a unit is required, since a mistake would delete traces
  FLAG_SELECTION,  // an option of the Selection, by the same name
} FlagType;

// A flag that means different things to different commands has a row for each, which differ only
// in `value`, `commands` and `help`.
typedef struct {
  const char *name;   // NULL if the row is a heading in --help
  const char *value;  // what --help calls the value; NULL if it takes none
  const char *help;   // NULL to leave it out
  size_t member;      // its offset in Options
  unsigned commands;  // COMMAND_BIT of each command that takes it
  FlagType type;
  const char *daemon_default;  // or NULL
  const char *short_name;      // or NULL
  int min_value;               // the range of a FLAG_NUMBER
  int max_value;
  bool is_setting;  // also allowed in a settings file
} Flag;

#define COMMAND_BIT(command) (1U << (command))

extern const Flag FLAGS[];
extern const size_t FLAG_COUNT;

// Finds the first row of a flag by its long or short name, including the dashes. Returns NULL if
// there is none.
const Flag *flag_named(Text name);

// `flag` is from flag_named.
bool flag_is_for(const Flag *flag, Command command);

// Borrows `value`. Fails with ERROR_USAGE.
bool flag_set(const Flag *flag, const char *value, Options *options, Error *error);

bool flags_set_daemon_defaults(Options *options, Error *error);

#endif
