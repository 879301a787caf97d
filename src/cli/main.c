#include <signal.h>
#include <stdio.h>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/usage.h"
#include "sql/process/child.h"
#include "sql/sandbox.h"

static bool print_help_or_version(const Options *options, Error *error) {
  Buffer out = {0};
  if (options->command == COMMAND_HELP) {
    usage_write(options->help_topic, &out);
  } else {
    buffer_add(&out, TEXT(PACKAGE_STRING "\n"));
  }
  bool ok = console_flush(&out, error);
  buffer_free(&out);
  return ok;
}

static bool run(const Options *options, Error *error) {
  static bool (*const COMMANDS[])(const Options *, Store *, Error *) = {
      [COMMAND_HTTPD] = command_httpd,
      [COMMAND_IMPORT] = command_import,
      [COMMAND_QUERY] = command_query,
      [COMMAND_LIST] = command_list,
      [COMMAND_RM] = command_rm,
      [COMMAND_TOP] = command_top,
      [COMMAND_EXPORT] = command_export,
      [COMMAND_MERGE] = command_merge,
      [COMMAND_CHECK] = command_check,
      [COMMAND_PUBLISH] = command_publish,
      [COMMAND_SYMBOLIZE] = command_symbolize,
      [COMMAND_ANNOTATE] = command_annotate,
  };
  if (options->command >= COMMAND_HELP) return print_help_or_version(options, error);
  limits = options->limits;
  symbol_settings = options->symbols;
  console_catch_signals();
  Store *store = store_open(options->store.text, options->command == COMMAND_CHECK, error);
  if (!store) return false;
  limits.spill_directory = store_work_directory(store);
  sandbox_set_temporary_directory(store_work_directory(store));
  bool ok = COMMANDS[options->command](options, store, error);
  store_close(store);
  return ok;
}

int main(int argc, char **argv) {
  if (argc == 2 && !strcmp(argv[1], SQL_CHILD_ARGUMENT)) return sql_child_main();
  Options options;
  Error error = {0};
  bool ok = options_parse(argc, argv, &options, &error) && run(&options, &error);
  options_free(&options);
  if (ok) return console_exit_status;
  // Dying from the signal itself tells a calling shell to stop its loop too.
  if (console_stop_signal()) {
    signal(console_stop_signal(), SIG_DFL);
    raise(console_stop_signal());
  }
  log_line("%s", error.message);
  if (error.code != ERROR_USAGE) return EXIT_FAILED;
  bool has_command = options.command && options.command < COMMAND_HELP;
  fprintf(stderr, "Try 'traced %s%s--help'.\n", has_command ? command_name(options.command) : "",
          has_command ? " " : "");
  return EXIT_WRONG_USAGE;
}
