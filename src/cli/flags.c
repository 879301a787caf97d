#include "cli/flags.h"

#include "base/parallel_jobs.h"
#include "base/quantity.h"

#define AT(member) offsetof(Options, member)
#define FOR(name) COMMAND_BIT(COMMAND_##name)
#define FOR_ALL 0
#define FOR_NAMING (FOR(IMPORT) | FOR(MERGE))
#define FOR_SELECTING (FOR(LIST) | FOR(RM) | FOR(QUERY) | FOR(TOP) | FOR(EXPORT))
#define SETTING(name, member, type, commands, ...) \
  { name, AT(member), type, commands, __VA_ARGS__, .is_setting = true }

enum { MILLION = 1000000 };

static const Flag FLAGS[] = {
    {"--help", AT(wants_help), FLAG_SWITCH, FOR_ALL, .short_name = "-h"},
    {"--version", AT(wants_version), FLAG_SWITCH, .commands = FOR_ALL},
    {"--httpd", AT(wants_daemon), FLAG_SWITCH, .commands = FOR_ALL},
    {"--config", AT(settings_file), FLAG_TEXT, .commands = FOR_ALL},
    {"--format", AT(format_name), FLAG_TEXT,
     .commands =
         FOR(QUERY) | FOR(TOP) | FOR(LIST) | FOR(RM) | FOR(CHECK) | FOR(EXPORT) | FOR(MERGE)},
    {"--output", AT(output), FLAG_TEXT, FOR(EXPORT) | FOR(MERGE), .short_name = "-o"},
    {"--base", AT(base), FLAG_TEXT, .commands = FOR(TOP) | FOR(EXPORT)},
    {"--fail-above", AT(fail_above), FLAG_TEXT, .commands = FOR(TOP)},
    {"--min-share", AT(min_share), FLAG_TEXT, .commands = FOR(TOP)},
    {"--file", AT(sql_file), FLAG_TEXT, FOR(QUERY), .short_name = "-f"},
    {"--tag", AT(tag_words), FLAG_LIST, .commands = FOR_NAMING | FOR_SELECTING},
    {"--name", AT(name), FLAG_TEXT, .commands = FOR_NAMING | FOR_SELECTING},
    {"--recorded", AT(recorded), FLAG_TEXT, .commands = FOR_NAMING},
    {"--since", AT(since), FLAG_TEXT, .commands = FOR_SELECTING},
    {"--until", AT(until), FLAG_TEXT, .commands = FOR_SELECTING},
    {"--last", AT(last), FLAG_TEXT, .commands = FOR_SELECTING},
    {"--yes", AT(confirms), FLAG_SWITCH, .commands = FOR(RM)},
    {"--each", AT(each), FLAG_SWITCH, .commands = FOR(QUERY) | FOR(TOP)},
    {"--then", AT(then_sql), FLAG_TEXT, .commands = FOR(QUERY)},
    {"--together", AT(together), FLAG_SWITCH, .commands = FOR(TOP) | FOR(EXPORT)},
    {"--repair", AT(repairs), FLAG_SWITCH, .commands = FOR(CHECK)},

    SETTING("--store", store_name, FLAG_TEXT, FOR_ALL, NULL),
    SETTING("--strict", strict, FLAG_SWITCH, FOR_ALL, NULL),
    SETTING("--jobs", jobs, FLAG_NUMBER, FOR_ALL, NULL, "-j", 1, MAX_JOBS),

    SETTING("--http-port", server.port, FLAG_NUMBER, FOR(HTTPD), "9011", .max_value = UINT16_MAX),
    SETTING("--http-ip-address", server.address, FLAG_TEXT, FOR(HTTPD), "127.0.0.1"),
    SETTING("--no-auth", server.no_auth, FLAG_SWITCH, FOR(HTTPD), NULL),
    SETTING("--token-file", server.token_file, FLAG_TEXT, FOR(HTTPD), NULL),
    SETTING("--tls-cert", server.certificate_file, FLAG_TEXT, FOR(HTTPD), NULL),
    SETTING("--tls-key", server.key_file, FLAG_TEXT, FOR(HTTPD), NULL),
    SETTING("--path-prefix", server.path_prefix, FLAG_TEXT, FOR(HTTPD), "/"),
    SETTING("--allow-host", server.allowed_hosts, FLAG_LIST, FOR(HTTPD), NULL),
    SETTING("--allow-path", server.allowed_paths, FLAG_LIST, FOR(HTTPD), NULL),
    SETTING("--log-requests", server.logs_requests, FLAG_YES_NO, FOR(HTTPD), NULL),

    SETTING("--watch", maintenance.watched, FLAG_LIST, FOR(HTTPD), NULL),
    SETTING("--watch-quiet", maintenance.watch_quiet, FLAG_SECONDS, FOR(HTTPD), "5"),
    SETTING("--max-store-size", max_store_size, FLAG_SIZE, FOR(HTTPD), NULL),
    SETTING("--retain", maintenance.retained_age, FLAG_AGE, FOR(HTTPD), NULL),

    SETTING("--max-upload-size", server.max_upload_size, FLAG_SIZE, FOR(HTTPD), "64G"),
    SETTING("--max-unpacked-size", limits.unpacked_size, FLAG_SIZE, FOR_ALL, "1T"),
    SETTING("--max-string-size", limits.string_size, FLAG_SIZE, FOR_ALL, NULL),
    SETTING("--max-nesting", limits.nesting, FLAG_NUMBER, FOR_ALL, .max_value = MILLION),
    SETTING("--max-import-memory", limits.import_memory, FLAG_SIZE, FOR_ALL, "4G"),
    SETTING("--max-queue", server.max_queue, FLAG_NUMBER, FOR(HTTPD), "1000", .max_value = MILLION),
    SETTING("--max-connections", server.max_connections, FLAG_NUMBER, FOR(HTTPD), "512",
            .max_value = MILLION),
    SETTING("--idle-timeout", server.idle_timeout, FLAG_SECONDS, FOR(HTTPD), "300"),
    SETTING("--query-timeout", server.query_timeout, FLAG_SECONDS, FOR(HTTPD), "30"),
    SETTING("--max-query-memory", limits.query_memory, FLAG_SIZE, FOR_ALL, "1G"),
    SETTING("--max-query-disk", limits.query_disk, FLAG_SIZE, FOR_ALL, "16G"),
};

const Flag *flag_named(Text name) {
  for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
    if (text_equal(name, text_of(flag->name)) || text_equal(name, text_of(flag->short_name))) {
      return flag;
    }
  }
  return NULL;
}

bool flag_is_for(const Flag *flag, Command command) {
  return flag->commands == FOR_ALL || flag->commands & COMMAND_BIT(command);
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
  for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
    if (flag->daemon_default && !flag_set(flag, flag->daemon_default, options, error)) return false;
  }
  return true;
}
