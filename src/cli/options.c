#include "cli/options.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/parallel_jobs.h"
#include "cli/flags.h"
#include "cli/settings_file.h"

static const struct {
  const char *name;
  size_t min_operands;
  size_t max_operands;
  const char *operands;
} COMMANDS[] = {
    [COMMAND_HTTPD] = {"--httpd", 0, SIZE_MAX, "files"},
    [COMMAND_IMPORT] = {"import", 1, SIZE_MAX, "at least one file"},
    [COMMAND_QUERY] = {"query", 2, SIZE_MAX, "a trace and the SQL (in quotes, or with -f FILE)"},
    [COMMAND_TOP] = {"top", 1, SIZE_MAX, "at least one trace"},
    [COMMAND_ANNOTATE] = {"annotate", 2, SIZE_MAX, "a trace and a pattern for its functions"},
    [COMMAND_EXPORT] = {"export", 1, SIZE_MAX, "at least one trace"},
    [COMMAND_MERGE] = {"merge", 1, SIZE_MAX, "at least one trace"},
    [COMMAND_SYMBOLIZE] = {"symbolize", 1, SIZE_MAX, "a trace"},
    [COMMAND_LIST] = {"list", 0, 0, "no operands"},
    [COMMAND_RM] = {"rm", 0, SIZE_MAX, "ids"},
    [COMMAND_CHECK] = {"check", 0, SIZE_MAX, "ids"},
    [COMMAND_PUBLISH] = {"publish", 0, SIZE_MAX, "traces"},
};

typedef struct {
  const Flag *flag;
  const char *value;
} FlagValue;

typedef struct {
  Options *options;
  Buffer flag_values;  // FlagValue; applied last, so that they override the settings file
} Parser;

// getopt is not used, because it would mistake SQL that starts with a "--" comment for an option.
static bool is_flag(const char *word) {
  return word[0] == '-' && word[1] && strcspn(word, " \n") >= strcspn(word, "=");
}

// An option of the Selection may also be spelled as over HTTP, with underscores.
static const Flag *find_flag(Text name) {
  const SelectionOption *option =
      name.data[1] == '-' ? selection_option(text_after(name, 2)) : NULL;
  return flag_named(option ? text_of(path_format("--%s", option->name).text) : name);
}

// Reads the flag at **words, and its value if that is the next word.
static bool read_flag(Parser *parser, char ***words, Error *error) {
  const char *word = **words;
  Text name = {word, strcspn(word, "=")};
  const char *value = word[name.size] ? word + name.size + 1 : NULL;
  const Flag *flag = find_flag(name);
  // The value is left out, since it may hold a password.
  if (!flag) return FAIL(error, ERROR_USAGE, "unknown option %.*s", (int)name.size, name.data);
  if (flag->type == FLAG_SWITCH) {
    if (value) return FAIL(error, ERROR_USAGE, "%s takes no value", flag->name);
    value = "yes";
  }
  if (flag->value && !value) value = *++*words;
  if (flag->value && (!value || !*value))
    return FAIL(error, ERROR_USAGE, "%s needs a value", flag->name);
  FlagValue given = {flag, value};
  return (flag->is_setting || flag_set(flag, value, parser->options, error)) &&
         (BUFFER_PUSH(&parser->flag_values, given) || FAIL_MEMORY(error));
}

const char *command_name(Command command) { return COMMANDS[command].name; }

static Command command_named(const char *word) {
  for (Command command = COMMAND_IMPORT; command < COUNT_OF(COMMANDS); command++) {
    if (!strcmp(word, COMMANDS[command].name)) return command;
  }
  return COMMAND_NONE;
}

static bool starts_with_help(const Options *options) {
  // `--httpd help` opens a file of that name, if there is one.
  return options->operand_count && !strcmp(options->operands[0], "help") &&
         (!options->wants_daemon || access("help", F_OK) != 0);
}

// Reads `help [COMMAND]` and `[COMMAND] --help`.
static bool choose_help(Options *options, Error *error) {
  size_t at = starts_with_help(options);
  const char *word = at < options->operand_count ? options->operands[at] : "help";
  options->command = COMMAND_HELP;
  options->help_topic =
      options->wants_daemon || !strcmp(word, "httpd") ? COMMAND_HTTPD : command_named(word);
  return options->help_topic || options->wants_help || !strcmp(word, "help") ||
         FAIL(error, ERROR_USAGE, "unknown command '%s'", word);
}

static bool choose_command(Options *options, Error *error) {
  if (options->wants_daemon) {
    options->command = COMMAND_HTTPD;
    return true;
  }
  if (!options->operand_count) return FAIL(error, ERROR_USAGE, "no command given");
  const char *word = options->operands[0];
  options->command = command_named(word);
  memmove(options->operands, options->operands + 1, --options->operand_count * sizeof(char *));
  if (options->command) return true;
  return access(word, F_OK) == 0
             ? FAIL(error, ERROR_USAGE, "to open a file, use: traced --httpd %s", word)
             : FAIL(error, ERROR_USAGE, "unknown command '%s'", word);
}

static bool check_against_command(const Parser *parser, Error *error) {
  Command command = parser->options->command;
  for (size_t i = 0; i < BUFFER_COUNT(FlagValue, &parser->flag_values); i++) {
    const Flag *flag = BUFFER_ITEMS(FlagValue, &parser->flag_values)[i].flag;
    if (!flag_is_for(flag, command)) {
      return FAIL(error, ERROR_USAGE, "%s has no option %s", COMMANDS[command].name, flag->name);
    }
  }
  return true;
}

// With --each or --together, either operands or selectors choose the traces.
static bool check_several_traces(const Options *options, Error *error) {
  Command command = options->command;
  bool has_selectors = !selector_is_empty(&options->selector);
  if (options->then_sql && !options->each) return FAIL(error, ERROR_USAGE, "--then needs --each");
  if (!options->each && !options->together) {
    const char *flags = command == COMMAND_QUERY    ? "--each"
                        : command == COMMAND_TOP    ? "--each or --together"
                        : command == COMMAND_EXPORT ? "--together"
                                                    : NULL;
    return !flags || !has_selectors ||
           FAIL(error, ERROR_USAGE, "selectors such as --tag choose several traces; add %s", flags);
  }
  if (options->each && options->together) {
    return FAIL(error, ERROR_USAGE, "give --each or --together, not both");
  }
  if (options->each && (options->fail_above || options->min_share)) {
    return FAIL(error, ERROR_USAGE, "the gate judges one comparison, so it cannot go with --each");
  }
  if (command == COMMAND_QUERY && !options->sql_file && !options->operand_count) {
    return FAIL(error, ERROR_USAGE, "query takes the SQL (in quotes, or with -f FILE)");
  }
  return !has_selectors || !options_trace_count(options) ||
         FAIL(error, ERROR_USAGE, "give either traces, or selectors such as --tag, but not both");
}

static bool check_clickhouse(const Options *options, Error *error) {
  const FleetSettings *fleet = &options->server.fleet;
  Command command = options->command;
  bool has_selectors = !selector_is_empty(&options->selector);
  if (!fleet->url) {
    return (command != COMMAND_PUBLISH && !fleet->cluster && !fleet->publishes_events) ||
           FAIL(error, ERROR_USAGE, "%s needs --clickhouse URL",
                command == COMMAND_PUBLISH ? "publish"
                : fleet->cluster           ? "--clickhouse-cluster"
                                           : "--events");
  }
  if (command == COMMAND_QUERY) {
    return (options->operand_count + (options->sql_file != NULL) == 1 && !options->each &&
            !has_selectors) ||
           FAIL(error, ERROR_USAGE,
                "query --clickhouse takes only the SQL, which runs over all published traces");
  }
  if (command == COMMAND_TOP || command == COMMAND_EXPORT) {
    return options->each || options->together ||
           FAIL(error, ERROR_USAGE, "--clickhouse needs %s--together",
                command == COMMAND_TOP ? "--each or " : "");
  }
  return command != COMMAND_PUBLISH || !has_selectors || !options->operand_count ||
         FAIL(error, ERROR_USAGE, "give either traces, or selectors such as --tag, but not both");
}

static bool check_operand_count(const Options *options, Error *error) {
  Command command = options->command;
  size_t count = options->operand_count + (options->sql_file != NULL);
  if (options->each || options->together || (command == COMMAND_QUERY && options->server.fleet.url))
    return true;
  return (count >= COMMANDS[command].min_operands && count <= COMMANDS[command].max_operands) ||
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
  return *store->text ||
         FAIL(error, ERROR_USAGE, "cannot find a directory for the store; give --store");
}

static bool read_row_format(const char *name, Options *options, Error *error) {
  RowFormat *format = &options->format;
  bool is_query = options->command == COMMAND_QUERY;
  if (name && (!row_format_named(name, format) || (*format == ROWS_PARQUET && !is_query))) {
    return FAIL(error, ERROR_USAGE, "--format is %s, not '%s'",
                is_query ? QUERY_FORMAT_NAMES : ROW_FORMAT_NAMES, name);
  }
  bool is_on_terminal =
      (!options->output || !strcmp(options->output, "-")) && isatty(STDOUT_FILENO);
  if (*format == ROWS_PARQUET && is_on_terminal)
    return FAIL(error, ERROR_USAGE, "parquet is not text; write it to a file with -o");
  if (*format != ROWS_CSV)
    return !options->is_unguarded || FAIL(error, ERROR_USAGE, "--unguarded needs --format csv");
  if (options->is_unguarded) {
    *format = is_on_terminal ? ROWS_UNGUARDED_CSV_ON_TERMINAL : ROWS_UNGUARDED_CSV;
  } else if (is_on_terminal) {
    *format = ROWS_CSV_ON_TERMINAL;
  }
  return true;
}

static bool read_format(const char *name, Options *options, Error *error) {
  if (options->command != COMMAND_EXPORT && options->command != COMMAND_MERGE)
    return read_row_format(name, options, error);
  if (options->command == COMMAND_MERGE && (!name || !options->output)) {
    return !name || FAIL(error, ERROR_USAGE, "--format needs -o FILE");
  }
  return (options->export_format = export_format_named(name)) ||
         FAIL(error, ERROR_USAGE, "--format must be " EXPORT_FORMAT_NAMES);
}

static bool read_tags(Options *options, Error *error) {
  for (size_t i = 0; i < BUFFER_COUNT(const char *, &options->tag_words); i++) {
    const char *word = BUFFER_ITEMS(const char *, &options->tag_words)[i];
    if (!tags_add_list(&options->tags, text_of(word), error)) return false;
  }
  return true;
}

// --tag and --name describe the trace that a command makes. Elsewhere they are selectors.
static bool read_selector(Options *options, Error *error) {
  if (options->command == COMMAND_IMPORT || options->command == COMMAND_MERGE ||
      options->command == COMMAND_SYMBOLIZE) {
    DateSpan span = {0};
    bool ok =
        !options->recorded || date_parse("--recorded", text_of(options->recorded), &span, error);
    options->recorded_ms = span.first_ms;
    return ok && entry_check_name(options->name, error);
  }
  Selector *selector = &options->selector;
  *selector = (Selector){options->tags, .name = options->name};
  options->tags = (Tags){0};
  options->name = NULL;
  return (!options->since || selector_set(selector, "--since", options->since, error)) &&
         (!options->until || selector_set(selector, "--until", options->until, error)) &&
         (!options->last || selector_set(selector, "--last", options->last, error));
}

static bool read_symbol_settings(Options *options, Error *error) {
  SymbolSettings *symbols = &options->symbols;
  symbols->directories = BUFFER_ITEMS(const char *, &options->symbol_directories);
  symbols->directory_count = BUFFER_COUNT(const char *, &options->symbol_directories);
  symbols->is_command = options->command != COMMAND_HTTPD;
  for (size_t i = 0; i < symbols->directory_count; i++) {
    if (!is_directory(symbols->directories[i]))
      return FAIL(error, ERROR_USAGE, "--symbols needs a directory, and %.200s is none",
                  symbols->directories[i]);
  }
  Text url = text_of(symbols->debuginfod);
  return !url.data || text_starts_with(url, TEXT("http://")) ||
         text_starts_with(url, TEXT("https://")) ||
         FAIL(error, ERROR_USAGE, "--debuginfod needs a URL that starts with http:// or https://");
}

static bool check_code_paths(const Buffer *paths, Error *error) {
  for (size_t i = 0; i < BUFFER_COUNT(const char *, paths); i++) {
    const char *path = BUFFER_ITEMS(const char *, paths)[i];
    if (!is_directory(path))
      return FAIL(error, ERROR_USAGE, "--code-path needs a directory, and %.200s is none", path);
  }
  return true;
}

// Moves the last operand of annotate into the selection, so that only traces remain.
static bool read_annotated(Options *options, Error *error) {
  return options->command != COMMAND_ANNOTATE ||
         selection_set(&options->selection, TEXT("search"),
                       text_of(options->operands[--options->operand_count]), error);
}

// Each source overrides the one before: the defaults, the settings file, the command line.
static bool read_settings(const Parser *parser, Error *error) {
  Options *options = parser->options;
  options->jobs = (int64_t)default_job_count();
  options->limits = limits;
  options->server.logs_requests = !isatty(STDERR_FILENO);
  bool ok =
      (options->command != COMMAND_HTTPD || flags_set_daemon_defaults(options, error)) &&
      (!options->settings_file || settings_file_apply(options->settings_file, options, error));
  // The daemon's settings file must not turn `rm` or `top` on its store into work on ClickHouse.
  if (options->command != COMMAND_HTTPD && options->command != COMMAND_PUBLISH)
    options->server.fleet =
        (FleetSettings){.credentials_file = options->server.fleet.credentials_file};
  for (size_t i = 0; ok && i < BUFFER_COUNT(FlagValue, &parser->flag_values); i++) {
    FlagValue given = BUFFER_ITEMS(FlagValue, &parser->flag_values)[i];
    ok = !given.flag->is_setting || flag_set(given.flag, given.value, options, error);
  }
  int64_t memory = options->limits.total_memory;
  return ok && (!memory || memory >= MIN_TOTAL_MEMORY ||
                FAIL(error, ERROR_USAGE, "--max-memory needs at least %dM, or 0 for no limit",
                     MIN_TOTAL_MEMORY >> 20));
}

static bool parse(Parser *parser, char **words, Error *error) {
  Options *options = parser->options;
  for (bool flags_ended = false; *words; words++) {
    if (flags_ended || !is_flag(*words)) {
      options->operands[options->operand_count++] = *words;
    } else if (!strcmp(*words, "--")) {
      flags_ended = true;
    } else if (!read_flag(parser, &words, error)) {
      return false;
    }
  }
  if (options->wants_help || starts_with_help(options)) return choose_help(options, error);
  if (options->wants_version) {
    options->command = COMMAND_VERSION;
    return true;
  }
  return choose_command(options, error) && check_against_command(parser, error) &&
         read_settings(parser, error) && read_symbol_settings(options, error) &&
         read_format(options->format_name, options, error) && read_tags(options, error) &&
         read_selector(options, error) && check_clickhouse(options, error) &&
         check_several_traces(options, error) && check_operand_count(options, error) &&
         read_annotated(options, error) && check_code_paths(&options->server.code_paths, error) &&
         choose_store(options->store_name, &options->store, error);
}

bool options_parse(int argc, char **argv, Options *options, Error *error) {
  *options = (Options){.operands = allocate((size_t)argc * sizeof(char *), error),
                       .selection = WHOLE_TRACE};
  Parser parser = {.options = options};
  bool ok = options->operands && parse(&parser, argv + (argc > 0), error);
  buffer_free(&parser.flag_values);
  return ok;
}

void options_free(Options *options) {
  free(options->operands);
  selection_free(&options->selection);
  BUFFERS_FREE(&options->server.allowed_hosts, &options->server.allowed_paths,
               &options->server.code_paths, &options->maintenance.watched, &options->tag_words,
               &options->symbol_directories, &options->settings_text);
}
