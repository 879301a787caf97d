#include "cli/flags.h"

#include "base/parallel_jobs.h"
#include "base/priority.h"
#include "base/process_memory.h"
#include "base/quantity.h"

#define AT(member) offsetof(Options, member)
#define FOR(name) COMMAND_BIT(COMMAND_##name)
#define FOR_ALL (COMMAND_BIT(COMMAND_HELP) - 1)
#define FOR_NAMING (FOR(IMPORT) | FOR(MERGE) | FOR(SYMBOLIZE))
#define FOR_ANALYSES (FOR(TOP) | FOR(EXPORT))
#define FOR_COSTS (FOR_ANALYSES | FOR(ANNOTATE))
#define FOR_SELECTING (FOR(LIST) | FOR(RM) | FOR(QUERY) | FOR_ANALYSES | FOR(PUBLISH))
#define FOR_PUBLISHING (FOR(HTTPD) | FOR(PUBLISH))
#define FOR_ROWS (FOR(QUERY) | FOR(TOP) | FOR(ANNOTATE) | FOR(LIST) | FOR(RM) | FOR(CHECK))

#define HEADING(text) \
  { .help = (text) }
#define FLAG(name, value, commands, help, member, ...) \
  { name, value, help, AT(member), commands, .type = __VA_ARGS__ }
#define SETTING(...) FLAG(__VA_ARGS__, .is_setting = true)
#define SELECTION(name, value, commands, help) \
  FLAG(name, value, commands, help, selection, FLAG_SELECTION)

enum { MILLION = 1000000 };

const Flag FLAGS[] = {
    HEADING("Options"),
    FLAG("--name", "NAME", FOR_NAMING, "call the trace this, instead of after its file", name,
         FLAG_TEXT),
    FLAG("--tag", "TAG", FOR_NAMING, "add a tag, such as main or commit=3f2a; may be repeated",
         tag_words, FLAG_LIST),
    FLAG("--recorded", "DATE", FOR_NAMING,
         "when it was recorded, such as 2026-03-01T02:00Z; by default the time that the file "
         "states, or else that of its last change",
         recorded, FLAG_TEXT),
    FLAG("--file", "FILE", FOR(QUERY), "read the SQL from a file", sql_file, FLAG_TEXT,
         .short_name = "-f"),
    FLAG("--format", "FORMAT", FOR(QUERY), QUERY_FORMAT_NAMES "; default table", format_name,
         FLAG_TEXT),
    FLAG("--format", "FORMAT", FOR_ROWS & ~FOR(QUERY), ROW_FORMAT_NAMES "; default table",
         format_name, FLAG_TEXT),
    FLAG("--format", "FORMAT", FOR(EXPORT) | FOR(MERGE),
         EXPORT_FORMAT_NAMES " (folded, for flamegraph.pl)", format_name, FLAG_TEXT),
    FLAG("--unguarded", NULL, FOR_ROWS,
         "in CSV, put no ' before text that a spreadsheet would run as a formula", is_unguarded,
         FLAG_SWITCH),
    FLAG("--output", "FILE", FOR(QUERY), "write to this file, compressed if it ends in .gz", output,
         FLAG_TEXT, .short_name = "-o"),
    FLAG(
        "--output", "FILE", FOR(EXPORT) | FOR(MERGE),
        "write to this file, compressed if it ends in .gz; for parquet, a directory or a .tar file",
        output, FLAG_TEXT, .short_name = "-o"),
    FLAG("--yes", NULL, FOR(RM), "remove what the selectors choose; without this it is only listed",
         confirms, FLAG_SWITCH),
    FLAG("--repair", NULL, FOR(CHECK), "import damaged traces again from their originals", repairs,
         FLAG_SWITCH),
    SELECTION("--limit", "N", FOR(TOP), "how many rows; default 25, and 0 for all"),
    SELECTION("--limit", "N", FOR(ANNOTATE), "how many functions; default 25, and 0 for all"),
    SELECTION("--sort", "self|total|count|name", FOR(TOP) | FOR(ANNOTATE),
              "their order; default self"),
    SELECTION("--by", "function|name|file|line|module", FOR_ANALYSES,
              "what one row or frame is; default function"),
    SELECTION("--search", "REGEX", FOR(TOP), "only the rows that match"),
    SELECTION("--callers-of", "NAME", FOR(TOP), "a row for each caller of this function"),
    SELECTION("--callees-of", "NAME", FOR(TOP), "a row for each function that it calls"),
    SELECTION("--in-file", "FILE", FOR(TOP), "choose among several functions of that name"),
    SELECTION("--wide", NULL, FOR(TOP), "add the module and line, and shorten nothing"),
    SELECTION("--search", "REGEX", FOR(EXPORT), "in an svg, highlight the boxes that match"),
    SELECTION("--width", "PIXELS", FOR(EXPORT), "the width of an svg; default 1200"),
    SELECTION("--zoom", "ID", FOR(EXPORT),
              "in an svg, widen the box with this id from the HTTP API"),
    SETTING("--http-port", "PORT", FOR(HTTPD), "0 picks a free one", server.port, FLAG_NUMBER,
            "9011", .max_value = UINT16_MAX),
    SETTING("--http-ip-address", "ADDRESS", FOR(HTTPD), "where to listen", server.address,
            FLAG_TEXT, "127.0.0.1"),
    SETTING("--path-prefix", "PATH", FOR(HTTPD), "where a proxy serves traced, such as /traced",
            server.path_prefix, FLAG_TEXT, "/"),
    SETTING("--log-requests", "yes|no", FOR(HTTPD),
            "default yes, unless standard error is a terminal", server.logs_requests, FLAG_YES_NO),
    SETTING("--watch", "DIR", FOR(HTTPD), "import the files that appear under DIR; may be repeated",
            maintenance.watched, FLAG_LIST),
    SETTING("--watch-quiet", "SECONDS", FOR(HTTPD), "how long such a file must stay unchanged",
            maintenance.watch_quiet, FLAG_SECONDS, "5"),
    SETTING("--retain", "AGE", FOR(HTTPD), "delete traces older than this, such as 90d",
            maintenance.retained_age, FLAG_AGE),

    HEADING("Access"),
    SETTING("--token-file", "FILE", FOR(HTTPD),
            "require a token; needed on any address but loopback", server.token_file, FLAG_TEXT),
    SETTING("--no-auth", NULL, FOR(HTTPD), "waive that need, and let anyone read, add and delete",
            server.no_auth, FLAG_SWITCH),
    SETTING("--tls-cert", "FILE", FOR(HTTPD), "serve HTTPS with this PEM certificate",
            server.certificate_file, FLAG_TEXT),
    SETTING("--tls-key", "FILE", FOR(HTTPD), "the certificate's private key", server.key_file,
            FLAG_TEXT),
    SETTING("--allow-host", "NAME", FOR(HTTPD), "also answer to this host name; may be repeated",
            server.allowed_hosts, FLAG_LIST),
    SETTING("--allow-path", "DIR", FOR(HTTPD), "let ?path= import files under DIR; may be repeated",
            server.allowed_paths, FLAG_LIST),

    HEADING("What is added up"),
    SELECTION("--metric", "NAME", FOR_COSTS,
              "such as duration, samples, time, alloc_bytes or live_bytes"),
    SELECTION("--start", "NS", FOR_COSTS, "only from this time"),
    SELECTION("--end", "NS", FOR_COSTS, "only before this time"),
    SELECTION("--at", "WHEN", FOR_COSTS, "the bytes live at a time in ns, at peak or range-peak"),
    SELECTION("--thread", "REGEX", FOR_COSTS, "only these threads, by name, tid or process"),
    SELECTION("--source", "REGEX", FOR_COSTS, "only these files of a merge"),
    SELECTION("--rank", "N[,N...]", FOR_COSTS, "only these ranks of a training job"),
    SELECTION("--heap", "REGEX", FOR_COSTS, "only these heaps, such as cuda:0"),
    SELECTION("--category", "NAME[,...]", FOR_COSTS,
              "only these categories, such as kernel or cpu_op"),

    HEADING("Filters, which match a frame's name, file or module, or take ?name=N&file=F"),
    SELECTION("--focus", "REGEX", FOR_COSTS, "only stacks with a match"),
    SELECTION("--ignore", "REGEX", FOR_COSTS, "only stacks without a match"),
    SELECTION("--hide", "REGEX", FOR_COSTS, "remove these frames, and charge their callers"),
    SELECTION("--show", "REGEX", FOR_COSTS, "remove all other frames"),
    SELECTION("--show-from", "REGEX", FOR_COSTS, "remove the callers of these frames"),
    SELECTION("--prune-from", "REGEX", FOR_COSTS,
              "remove the callees of the frames with these names"),
    SELECTION("--preset", "NAME", FOR_COSTS,
              "hide the libraries of rails, python, pytorch, r, go or node, or apply a preset of "
              "your own"),
    SELECTION("--collapse-recursion", NULL, FOR_COSTS, "merge consecutive frames of one function"),
    SELECTION("--invert", NULL, FOR_ANALYSES, "show callers under their callees"),

    HEADING("Comparing"),
    FLAG("--base", "TRACE", FOR_ANALYSES, "subtract this trace", base, FLAG_TEXT),
    SELECTION("--normalize", NULL, FOR_ANALYSES, "first scale to the base's total"),
    FLAG("--fail-above", "PERCENT", FOR(TOP),
         "exit with 3 if the total, or a row's, grew by more than this; with --search, only those "
         "rows count",
         fail_above, FLAG_TEXT),
    FLAG("--min-share", "PERCENT", FOR(TOP), "skip rows under this share of the total; default 1",
         min_share, FLAG_TEXT),

    HEADING("Several traces, given as TRACEs or by selectors"),
    FLAG("--each", NULL, FOR(QUERY) | FOR(TOP),
         "the rows of each trace, after its id, name and time", each, FLAG_SWITCH),
    FLAG("--then", "SQL", FOR(QUERY),
         "write this query's rows instead; it reads those of --each as the table results, beside "
         "traces",
         then_sql, FLAG_TEXT),
    FLAG("--together", NULL, FOR_ANALYSES, "add the traces up, without storing a merge", together,
         FLAG_SWITCH),

    HEADING("Selectors, which choose stored traces"),
    FLAG("--tag", "TAG", FOR_SELECTING, "with this tag; may be repeated", tag_words, FLAG_LIST),
    FLAG("--name", "GLOB", FOR_SELECTING, "with a name like this, such as 'nightly-*'", name,
         FLAG_TEXT),
    FLAG("--since", "DATE", FOR_SELECTING, "recorded then or later, such as 2026-03-01", since,
         FLAG_TEXT),
    FLAG("--until", "DATE", FOR_SELECTING, "recorded then or earlier", until, FLAG_TEXT),
    FLAG("--last", "N", FOR_SELECTING, "only the N most recently recorded of those", last,
         FLAG_TEXT),

    HEADING("ClickHouse"),
    SETTING("--clickhouse", "URL", FOR(PUBLISH),
            "its HTTP interface, such as http://localhost:8123/?database=traced", server.fleet.url,
            FLAG_TEXT),
    SETTING("--clickhouse", "URL", FOR(HTTPD),
            "keep publishing the traces there, and run the work on several traces there",
            server.fleet.url, FLAG_TEXT),
    SETTING("--clickhouse", "URL", FOR(QUERY) | FOR_ANALYSES | FOR(LIST),
            "run there, over all that any server has published", server.fleet.url, FLAG_TEXT),
    SETTING("--clickhouse", "URL", FOR(RM),
            "choose among the traces there, and remove them there too", server.fleet.url,
            FLAG_TEXT),
    SETTING("--clickhouse-credentials", "FILE", FOR(HTTPD) | FOR_SELECTING,
            "holds USER:PASSWORD; by default $CLICKHOUSE_USER and $CLICKHOUSE_PASSWORD",
            server.fleet.credentials_file, FLAG_TEXT),
    SETTING("--clickhouse-cluster", "NAME", FOR(HTTPD) | FOR_SELECTING,
            "shard the tables over this cluster; needed only where they are made",
            server.fleet.cluster, FLAG_TEXT),
    SETTING("--events", NULL, FOR_PUBLISHING, "publish every event too, and not only totals",
            server.fleet.publishes_events, FLAG_SWITCH),
    FLAG("--purge", NULL, FOR(PUBLISH),
         "have this server drop the rows of deleted traces and abandoned attempts", purges,
         FLAG_SWITCH),

    HEADING("Limits (a SIZE looks like 500M; 0 is no limit)"),
    SETTING("--max-store-size", "SIZE", FOR(HTTPD), "all stored traces and uploads", max_store_size,
            FLAG_SIZE),
    SETTING("--max-upload-size", "SIZE", FOR(HTTPD), "one upload", server.max_upload_size,
            FLAG_SIZE, "64G"),
    SETTING("--max-queue", "N", FOR(HTTPD), "waiting imports", server.max_queue, FLAG_NUMBER,
            "1000", .max_value = MILLION),
    SETTING("--express-size", "SIZE", FOR(HTTPD), "an import that may pass others; 0 for none",
            express_size, FLAG_SIZE, "16M"),
    SETTING("--max-connections", "N", FOR(HTTPD), "open connections", server.max_connections,
            FLAG_NUMBER, "512", .max_value = MILLION),
    SETTING("--max-heavy-requests", "N", FOR(HTTPD),
            "long requests that run at once, while the rest take turns; default one for each core",
            server.max_heavy_requests, FLAG_NUMBER, .max_value = MILLION),
    SETTING("--max-memory", "SIZE", FOR(HTTPD),
            "all the daemon's memory, for which work then waits; default half of the machine's",
            limits.total_memory, FLAG_SIZE),
    SETTING("--idle-timeout", "SECONDS", FOR(HTTPD), "a connection's silence", server.idle_timeout,
            FLAG_SECONDS, "300"),
    SETTING("--query-timeout", "SECONDS", FOR(HTTPD) | FOR(QUERY), "a query's processor time",
            server.query_timeout, FLAG_SECONDS, "30"),
    SETTING("--max-string-size", "SIZE", FOR_ALL, "one string in a file; default 64M",
            limits.string_size, FLAG_SIZE),
    SETTING("--max-nesting", "N", FOR_ALL, "the depth of arrays and objects; default 512",
            limits.nesting, FLAG_NUMBER, .max_value = MILLION),
    SETTING("--max-unpacked-size", "SIZE", FOR_ALL, "one file, decompressed", limits.unpacked_size,
            FLAG_SIZE, "1T"),
    SETTING("--max-import-memory", "SIZE", FOR_ALL, "an import's memory", limits.import_memory,
            FLAG_SIZE, "4G"),
    SETTING("--max-query-memory", "SIZE", FOR_ALL, "a query's memory", limits.query_memory,
            FLAG_SIZE, "1G"),
    SETTING("--max-query-disk", "SIZE", FOR_ALL, "a query's temporary files", limits.query_disk,
            FLAG_SIZE, "16G"),

    HEADING("Options of every command"),
    SETTING("--store", "DIR", FOR_ALL, "where traces are kept; default $XDG_DATA_HOME/traced",
            store_name, FLAG_TEXT),
    FLAG("--config", "FILE", FOR_ALL, "read settings from lines such as jobs = 8", settings_file,
         FLAG_TEXT),
    SETTING("--symbols", "DIR", FOR_ALL,
            "look here for the binaries and debug files of native code; may be repeated",
            symbol_directories, FLAG_LIST),
    SETTING("--debuginfod", "URL", FOR_ALL, "also ask this server for them", symbols.debuginfod,
            FLAG_TEXT),
    SETTING("--code-path", "DIR", FOR_ALL, "look here for source text; may be repeated",
            server.code_paths, FLAG_LIST),
    SETTING("--strict", NULL, FOR_ALL, "fail instead of repairing damaged input", strict,
            FLAG_SWITCH),
    SETTING("--jobs", "N", FOR_ALL, "how many traces to work on at once; default 2 to 4", jobs,
            FLAG_NUMBER, NULL, "-j", 1, MAX_JOBS),
    FLAG("--help", NULL, FOR_ALL, "describe the command", wants_help, FLAG_SWITCH,
         .short_name = "-h"),
    FLAG("--version", NULL, FOR_ALL, "print the version", wants_version, FLAG_SWITCH),
    FLAG("--httpd", NULL, FOR_ALL, NULL, wants_daemon, FLAG_SWITCH),
};

const size_t FLAG_COUNT = COUNT_OF(FLAGS);

const Flag *flag_named(Text name) {
  for (const Flag *flag = FLAGS; flag < FLAGS + FLAG_COUNT; flag++) {
    if (!flag->name) continue;
    if (text_equal(name, text_of(flag->name)) || text_equal(name, text_of(flag->short_name))) {
      return flag;
    }
  }
  return NULL;
}

bool flag_is_for(const Flag *flag, Command command) {
  for (const Flag *row = flag; row < FLAGS + FLAG_COUNT; row++) {
    if (row->commands & COMMAND_BIT(command) && !strcmp(row->name, flag->name)) return true;
  }
  return false;
}

static bool set_number(const Flag *flag, const char *value, int64_t *number, Error *error) {
  return (text_to_int64(text_of(value), number) && *number >= flag->min_value &&
          *number <= flag->max_value) ||
         FAIL(error, ERROR_USAGE, "%s needs a number from %d to %d", flag->name, flag->min_value,
              flag->max_value);
}

bool flag_set(const Flag *flag, const char *value, Options *options, Error *error) {
  void *member = (char *)options + flag->member;
  switch (flag->type) {
    case FLAG_SWITCH:
    case FLAG_YES_NO:
      *(bool *)member = !strcmp(value, "yes");
      return *(bool *)member || !strcmp(value, "no") ||
             FAIL(error, ERROR_USAGE, "%s needs yes or no", flag->name);
    case FLAG_SELECTION:
      return selection_set(member, text_of(flag->name + strlen("--")), text_of(value), error);
    case FLAG_TEXT:
      *(const char **)member = value;
      return true;
    case FLAG_LIST:
      return BUFFER_PUSH((Buffer *)member, value) || FAIL_MEMORY(error);
    case FLAG_NUMBER:
      return set_number(flag, value, member, error);
    case FLAG_SIZE:
      return parse_size(value, member) ||
             FAIL(error, ERROR_USAGE, "%s needs a size, such as 500M or 2G", flag->name);
    case FLAG_SECONDS:
      return parse_duration(value, false, member) ||
             FAIL(error, ERROR_USAGE, "%s needs a number of seconds, or a time such as 5m",
                  flag->name);
    default:
      return parse_duration(value, true, member) ||
             FAIL(error, ERROR_USAGE, "%s needs an age with its unit, such as 12h or 30d",
                  flag->name);
  }
}

bool flags_set_daemon_defaults(Options *options, Error *error) {
  options->server.max_heavy_requests = usable_core_count();
  options->limits.total_memory = max_int64(usable_memory() / 2, MIN_TOTAL_MEMORY);
  for (const Flag *flag = FLAGS; flag < FLAGS + FLAG_COUNT; flag++) {
    if (flag->daemon_default && !flag_set(flag, flag->daemon_default, options, error)) return false;
  }
  return true;
}
