#include "cli/usage.h"

#include <ctype.h>

#include "base/display_width.h"
#include "cli/flags.h"

enum { LINE_WIDTH = 80, HELP_COLUMN = 28, MAX_EXAMPLES = 5 };

#define ABOUT_FILES "A FILE may be an archive, a directory, or - for standard input."
#define ABOUT_IDS                                                                               \
  "An ID may also be latest, or name:X or tag:X for the last trace recorded with that name or " \
  "tag."
#define ABOUT_TRACES                                                                             \
  "A TRACE is a file, a directory, - for standard input, an id, latest, or name:X or tag:X for " \
  "the "                                                                                         \
  "last trace recorded with that name or tag; id:X forces the id. Several TRACEs are read as "   \
  "their merge."

typedef struct {
  const char *purpose;
  const char *arguments;
} Example;

static const struct {
  const char *operands;
  const char *summary;
  const char *details;
  Example examples[MAX_EXAMPLES];
} COMMANDS[] = {
    [COMMAND_HTTPD] = {"[FILE...]",
                       "serve the page and the API, and import the files",
                       "It prints its URL, and runs until it is interrupted. " ABOUT_FILES,
                       {{"Look at a trace in the browser", "trace.json.gz"},
                        {"Collect what a training job writes, and keep it for 90 days",
                         "--watch ranks/ --retain 90d"}}},
    [COMMAND_IMPORT] =
        {"FILE...",
         "store each file, and print its id",
         ABOUT_FILES,
         {{"Store a run of the main branch", "trace.json.gz --tag main --tag commit=3f2a"},
          {"Add an earlier run", "trace.json.gz --name nightly-1 --recorded 2026-03-01"}}},
    [COMMAND_QUERY] =
        {"TRACE... SQL",
         "run SQL",
         ABOUT_TRACES,
         {{"Find the longest slices",
           "trace.json.gz \\\n    'SELECT name, dur FROM slices ORDER BY dur DESC LIMIT 10'"},
          {"Compare the ranks of a job", "ranks/ 'SELECT * FROM torch_step_times'"},
          {"Follow a figure over the stored runs",
           "--each --tag main 'SELECT max(dur) FROM slices'"}}},
    [COMMAND_TOP] = {"TRACE...",
                     "list the functions that cost most",
                     "On a terminal, figures have units and names are shortened to fit; piped "
                     "output is exact. " ABOUT_TRACES,
                     {{"Charge the libraries' time to your own code",
                       "trace.json.gz --preset python"},
                      {"List the kernels of one rank", "ranks/ --rank 0 --category kernel"},
                      {"Follow a function over the last 30 runs",
                       "--each --tag main --last 30 --search '^aten::mm$'"},
                      {"Fail a CI job if anything grew by more than 10%",
                       "trace.json.gz --base tag:main --fail-above 10 --format markdown"}}},
    [COMMAND_ANNOTATE] =
        {"TRACE REGEX",
         "show source text with the cost of each line",
         "REGEX chooses functions by name, or by file if no name matches. The text "
         "comes from the trace, its archive, --code-path or the recorded path. " ABOUT_TRACES,
         {{"Look into the function that costs most", "trace.json.gz . --limit 1"},
          {"List the costliest, with the text of this checkout", "trace.json.gz . --code-path ."}}},
    [COMMAND_EXPORT] = {"TRACE...",
                        "write a trace in the format that --format names",
                        ABOUT_TRACES,
                        {{"Draw a flame graph", "trace.json.gz --format svg -o flame.svg"},
                         {"Write the tables for pandas or DuckDB",
                          "trace.json.gz --format parquet -o tables"},
                         {"Add up the last week's runs for pprof",
                          "--together --tag main --last 7 --format pprof -o week.pb.gz"}}},
    [COMMAND_MERGE] =
        {"TRACE...",
         "store the merge of traces, and print its id",
         "With -o it also writes the merge, by default in the format of its inputs. " ABOUT_TRACES,
         {{"Store the ranks of a job as one trace", "ranks/ --name run-7"}}},
    [COMMAND_SYMBOLIZE] =
        {"ID [FILE...]",
         "store a copy with symbols, and print its id",
         "A FILE is a binary, a debug file, or an archive or directory of them. One whose build id "
         "differs from the recording's is never used. " ABOUT_IDS,
         {{"Name the code of a profile that was stored without its binaries",
           "name:server --symbols build/"}}},
    [COMMAND_LIST] = {"",
                      "list the stored traces",
                      "The newest come first.",
                      {{"List the main branch's runs since March",
                        "--tag main --since 2026-03-01"}}},
    [COMMAND_RM] = {"ID...",
                    "remove stored traces",
                    "Selectors may take the place of IDs. " ABOUT_IDS,
                    {{"Remove the trace that was stored last", "latest"},
                     {"Remove old nightly runs", "--name 'nightly-*' --until 2026-03-31 --yes"}}},
    [COMMAND_CHECK] = {"[ID...]",
                       "verify the store, and rebuild a lost catalog",
                       "It exits with 1 if it finds damage. " ABOUT_IDS,
                       {{"Verify every trace, and repair what can be", "--repair"}}},
    [COMMAND_PUBLISH] =
        {"[TRACE...]",
         "copy traces to ClickHouse",
         "Without TRACEs the selectors choose, and without those all are taken. What is there "
         "already is not sent again.",
         {{"Publish the nightly runs", "--clickhouse http://localhost:8123 --tag nightly"},
          {"Publish one trace with all its events",
           "--clickhouse http://localhost:8123 --events latest"}}},
};

// Pads the line that began at `start` up to `column`, or moves to that column of the next line.
static void move_to_column(Buffer *out, size_t start, size_t column) {
  size_t used = out->size - start;
  bool fits = used + 2 <= column;
  buffer_printf(out, "%s%*s", fits ? "" : "\n", (int)(fits ? column - used : column), "");
}

static void write_overview(Buffer *out) {
  enum { SUMMARY_INDENT = 32 };
  buffer_add(out, TEXT("traced opens traces and profiles that are too big or too broken for other "
                       "tools.\n\nUsage:\n"));
  for (Command command = COMMAND_HTTPD; command < COUNT_OF(COMMANDS); command++) {
    size_t start = out->size;
    buffer_printf(out, "  traced %s %s", command_name(command), COMMANDS[command].operands);
    move_to_column(out, start, SUMMARY_INDENT);
    display_wrap(out, text_of(COMMANDS[command].summary), SUMMARY_INDENT, LINE_WIDTH);
  }
  buffer_add_char(out, '\n');
  display_wrap(out, TEXT(ABOUT_TRACES), 0, LINE_WIDTH);
  buffer_add(
      out,
      TEXT("\n'traced COMMAND --help' or 'traced help COMMAND' has a command's options and\n"
           "examples, and 'man traced' has them all. 'traced --version' prints the version.\n"));
}

static void write_flag(const Flag *flag, Command command, Buffer *out) {
  size_t start = out->size;
  buffer_add(out, TEXT("  "));
  if (flag->short_name) buffer_printf(out, "%s, ", flag->short_name);
  buffer_add(out, text_of(flag->name));
  if (flag->value) buffer_printf(out, " %s", flag->value);
  move_to_column(out, start, HELP_COLUMN);
  bool has_default = flag->daemon_default && command == COMMAND_HTTPD;
  Path help = has_default ? path_format("%s; default %s", flag->help, flag->daemon_default)
                          : path_format("%s", flag->help);
  display_wrap(out, text_of(help.text), HELP_COLUMN, LINE_WIDTH);
}

static void write_flags(Command command, Buffer *out) {
  const char *heading = NULL;  // not written yet
  for (const Flag *flag = FLAGS; flag < FLAGS + FLAG_COUNT; flag++) {
    if (!flag->name) heading = flag->help;
    if (!flag->help || !(flag->commands & COMMAND_BIT(command))) continue;
    if (heading) buffer_printf(out, "\n%s:\n", heading);
    heading = NULL;
    write_flag(flag, command, out);
  }
}

static void write_command(Command command, Buffer *out) {
  const char *name = command_name(command);
  const char *operands = COMMANDS[command].operands;
  const char *summary = COMMANDS[command].summary;
  buffer_printf(out, "Usage: traced %s [OPTION...]%s%s\n\n", name, *operands ? " " : "", operands);
  Path about = path_format("%c%s. %s", toupper(*summary), summary + 1, COMMANDS[command].details);
  display_wrap(out, text_of(about.text), 0, LINE_WIDTH);
  write_flags(command, out);
  // The examples come last, where they stay on the screen.
  buffer_add(out, TEXT("\nExamples:\n"));
  const Example *examples = COMMANDS[command].examples;
  for (size_t i = 0; i < MAX_EXAMPLES && examples[i].purpose; i++) {
    buffer_printf(out, "  # %s\n  traced %s %s\n", examples[i].purpose, name,
                  examples[i].arguments);
  }
}

void usage_write(Command command, Buffer *out) {
  if (command == COMMAND_NONE) {
    write_overview(out);
  } else {
    write_command(command, out);
  }
}
