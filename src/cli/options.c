#include "cli/options.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/side_by_side.h"

enum { USUAL_PORT = 9011, USUAL_QUERY_SECONDS = 30 };

static const struct {
  const char *name;
  size_t fewest_operands;
  size_t most_operands;
  const char *operands;
} COMMANDS[] = {
    [COMMAND_HTTPD] = {"--httpd", 0, SIZE_MAX, "files"},
    [COMMAND_IMPORT] = {"import", 1, SIZE_MAX, "at least one file"},
    [COMMAND_QUERY] = {"query", 2, SIZE_MAX, "a trace and the SQL (in quotes, or with -f FILE)"},
    [COMMAND_TOP] = {"top", 1, SIZE_MAX, "at least one trace"},
    [COMMAND_EXPORT] = {"export", 1, SIZE_MAX, "at least one trace"},
    [COMMAND_MERGE] = {"merge", 1, SIZE_MAX, "at least one trace"},
    [COMMAND_LIST] = {"list", 0, 0, "no operands"},
    [COMMAND_RM] = {"rm", 1, SIZE_MAX, "at least one id"},
};

typedef enum {
  HELP,
  VERSION,
  HTTPD,
  STRICT,
  NO_AUTH,
  STORE,  // from here on they take a value
  JOBS,
  FORMAT,
  SQL_FILE,
  OUTPUT,
  BASE_TRACE,
  PORT,
  ADDRESS,
  ALLOW_HOST,
  ALLOW_PATH,
  QUERY_TIMEOUT,
  FLAG_COUNT,
} Flag;

#define FOR(command) (1U << (command))
#define FOR_WRITERS (FOR(COMMAND_EXPORT) | FOR(COMMAND_MERGE))

static const struct {
  const char *name;
  const char *short_name;
  unsigned commands;  // 0 for all
} FLAGS[FLAG_COUNT] = {
    [HELP] = {"--help", "-h", 0},
    [VERSION] = {"--version", NULL, 0},
    [HTTPD] = {"--httpd", NULL, 0},
    [STRICT] = {"--strict", NULL, 0},
    [NO_AUTH] = {"--no-auth", NULL, FOR(COMMAND_HTTPD)},
    [STORE] = {"--store", NULL, 0},
    [JOBS] = {"--jobs", "-j", 0},
    [FORMAT] = {"--format", NULL,
                FOR(COMMAND_QUERY) | FOR(COMMAND_TOP) | FOR(COMMAND_LIST) | FOR_WRITERS},
    [OUTPUT] = {"--output", "-o", FOR_WRITERS},
    [BASE_TRACE] = {"--base", NULL, FOR(COMMAND_TOP) | FOR(COMMAND_EXPORT)},
    [SQL_FILE] = {"--file", "-f", FOR(COMMAND_QUERY)},
    [PORT] = {"--http-port", NULL, FOR(COMMAND_HTTPD)},
    [ADDRESS] = {"--http-ip-address", NULL, FOR(COMMAND_HTTPD)},
    [ALLOW_HOST] = {"--allow-host", NULL, FOR(COMMAND_HTTPD)},
    [ALLOW_PATH] = {"--allow-path", NULL, FOR(COMMAND_HTTPD)},
    [QUERY_TIMEOUT] = {"--query-timeout", NULL, FOR(COMMAND_HTTPD)},
};

typedef struct {
  Options *options;
  const char *given[FLAG_COUNT];  // each flag's last value, or "" if it takes none
  // The last option of the selection that each of these does not take, and the last of any.
  const char *not_for_top;
  const char *not_for_export;
  const char *selects;
} Parser;

// Not getopt, which would take SQL that starts with a "--" comment for an option.
static bool is_flag(const char *word) {
  return word[0] == '-' && word[1] && strcspn(word, " \n") >= strcspn(word, "=");
}

static bool read_selection_option(Parser *parser, const SelectionOption *option, const char *value,
                                  char ***words, Error *error) {
  if (option->takes_value && !value) value = *++*words;
  if (option->takes_value && (!value || !*value)) {
    return FAIL(error, ERROR_USAGE, "--%s needs a value", option->name);
  }
  parser->selects = option->name;
  if (!(option->uses & FOR_TOP)) parser->not_for_top = option->name;
  if (!(option->uses & FOR_EXPORT)) parser->not_for_export = option->name;
  return selection_set(&parser->options->selection, text_of(option->name), text_of(value), error);
}

// Reads the flag at **words, and its value if that is the next word.
static bool read_flag(Parser *parser, char ***words, Error *error) {
  const char *word = **words;
  Text name = {word, strcspn(word, "=")};
  const char *value = word[name.size] ? word + name.size + 1 : NULL;
  const SelectionOption *option = word[1] == '-' ? selection_option(text_after(name, 2)) : NULL;
  if (option) return read_selection_option(parser, option, value, words, error);
  Flag flag = 0;
  while (flag < FLAG_COUNT && !text_equal(name, text_of(FLAGS[flag].name)) &&
         !text_equal(name, text_of(FLAGS[flag].short_name))) {
    flag++;
  }
  if (flag == FLAG_COUNT) return FAIL(error, ERROR_USAGE, "unknown option %s", word);
  if (flag < STORE) {
    parser->given[flag] = "";
    return !value || FAIL(error, ERROR_USAGE, "%s takes no value", FLAGS[flag].name);
  }
  if (!value) value = *++*words;
  if (!value || !*value) return FAIL(error, ERROR_USAGE, "%s needs a value", FLAGS[flag].name);
  parser->given[flag] = value;
  ServerSettings *server = &parser->options->server;
  Buffer *list = flag == ALLOW_HOST   ? &server->allowed_hosts
                 : flag == ALLOW_PATH ? &server->allowed_paths
                                      : NULL;
  return !list || BUFFER_PUSH(list, value) || FAIL_MEMORY(error);
}

static bool choose_command(Parser *parser, Error *error) {
  Options *options = parser->options;
  if (parser->given[HTTPD]) {
    options->command = COMMAND_HTTPD;
    return true;
  }
  if (!options->operand_count) return FAIL(error, ERROR_USAGE, "no command given");
  const char *word = options->operands[0];
  for (Command command = COMMAND_IMPORT; command < COUNT_OF(COMMANDS); command++) {
    if (!strcmp(word, COMMANDS[command].name)) options->command = command;
  }
  memmove(options->operands, options->operands + 1, --options->operand_count * sizeof(char *));
  if (options->command) return true;
  return access(word, F_OK) == 0
             ? FAIL(error, ERROR_USAGE, "to open a file, use: traced --httpd %s", word)
             : FAIL(error, ERROR_USAGE, "unknown command '%s'", word);
}

static bool check_against_command(const Parser *parser, Error *error) {
  Command command = parser->options->command;
  for (Flag flag = 0; flag < FLAG_COUNT; flag++) {
    if (parser->given[flag] && FLAGS[flag].commands && !(FLAGS[flag].commands & FOR(command))) {
      return FAIL(error, ERROR_USAGE, "%s has no option %s", COMMANDS[command].name,
                  FLAGS[flag].name);
    }
  }
  const char *misplaced = command == COMMAND_TOP      ? parser->not_for_top
                          : command == COMMAND_EXPORT ? parser->not_for_export
                                                      : parser->selects;
  if (misplaced) {
    return FAIL(error, ERROR_USAGE, "%s has no option --%s", COMMANDS[command].name, misplaced);
  }
  size_t count = parser->options->operand_count + (parser->given[SQL_FILE] != NULL);
  return (count >= COMMANDS[command].fewest_operands && count <= COMMANDS[command].most_operands) ||
         FAIL(error, ERROR_USAGE, "%s takes %s", COMMANDS[command].name,
              COMMANDS[command].operands);
}

static bool choose_store(const char *given, Path *store, Error *error) {
  const char *data = getenv("XDG_DATA_HOME");
  const char *home = getenv("HOME");
  if (given) {
    *store = path_format("%s", given);
  } else if (data && *data == '/') {
    *store = path_format("%s/traced", data);
  } else if (home && *home) {
    *store = path_format("%s/.local/share/traced", home);
  }
  return *store->text || FAIL(error, ERROR_USAGE, "there is no place for the store; give --store");
}

static bool read_server_values(const char *const *given, ServerSettings *server, Error *error) {
  server->no_auth = given[NO_AUTH];
  server->address = given[ADDRESS] ? given[ADDRESS] : "127.0.0.1";
  int64_t port = USUAL_PORT;
  if (given[PORT] &&
      (!text_to_int64(text_of(given[PORT]), &port) || port < 0 || port > UINT16_MAX)) {
    return FAIL(error, ERROR_USAGE, "--http-port needs a number from 0 to 65535");
  }
  server->port = (int)port;
  server->query_timeout = USUAL_QUERY_SECONDS;
  if (!given[QUERY_TIMEOUT]) return true;
  char *end;
  server->query_timeout = strtod(given[QUERY_TIMEOUT], &end);
  return (!*end && isfinite(server->query_timeout) && server->query_timeout >= 0) ||
         FAIL(error, ERROR_USAGE, "--query-timeout needs a number of seconds");
}

static bool read_format(const char *name, Options *options, Error *error) {
  if (!(FOR(options->command) & FOR_WRITERS)) {
    bool is_known = !name || row_format_named(name, &options->format);
    if (options->format == ROWS_CSV && isatty(STDOUT_FILENO))
      options->format = ROWS_CSV_ON_TERMINAL;
    return is_known || FAIL(error, ERROR_USAGE, "--format is table, csv or json, not '%s'", name);
  }
  if (options->command == COMMAND_MERGE && (!name || !options->output)) {
    return !name || FAIL(error, ERROR_USAGE, "--format needs -o FILE");
  }
  return (options->export_format = export_format_named(name)) ||
         FAIL(error, ERROR_USAGE, "--format must be " EXPORT_FORMAT_NAMES);
}

static bool read_values(const char *const *given, Options *options, Error *error) {
  int64_t jobs = (int64_t)usual_job_count();
  if (given[JOBS] &&
      (!text_to_int64(text_of(given[JOBS]), &jobs) || jobs < 1 || jobs > MOST_JOBS)) {
    return FAIL(error, ERROR_USAGE, "--jobs needs a number from 1 to %d", MOST_JOBS);
  }
  options->jobs = (size_t)jobs;
  options->strict = given[STRICT];
  options->sql_file = given[SQL_FILE];
  options->output = given[OUTPUT];
  options->base = given[BASE_TRACE];
  return read_format(given[FORMAT], options, error) &&
         choose_store(given[STORE], &options->store, error) &&
         read_server_values(given, &options->server, error);
}

bool options_parse(int argc, char **argv, Options *options, Error *error) {
  *options = (Options){.operands = allocate((size_t)argc * sizeof(char *), error),
                       .selection = WHOLE_TRACE};
  if (!options->operands) return false;
  Parser parser = {.options = options};
  bool flags_ended = false;
  for (char **words = argv + (argc > 0); *words; words++) {
    if (flags_ended || !is_flag(*words)) {
      options->operands[options->operand_count++] = *words;
    } else if (!strcmp(*words, "--")) {
      flags_ended = true;
    } else if (!read_flag(&parser, &words, error)) {
      return false;
    }
  }
  if (parser.given[HELP] || parser.given[VERSION]) {
    options->command = parser.given[HELP] ? COMMAND_HELP : COMMAND_VERSION;
    return true;
  }
  return choose_command(&parser, error) && check_against_command(&parser, error) &&
         read_values(parser.given, options, error);
}

void options_free(Options *options) {
  free(options->operands);
  selection_free(&options->selection);
  buffer_free(&options->server.allowed_hosts);
  buffer_free(&options->server.allowed_paths);
}
