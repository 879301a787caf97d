#include "sql/functions/fast_paths.h"

// Returns NO_TEXT unless the value's type is text.
static Text only_text(sqlite3_value *value) {
  return sqlite3_value_type(value) == SQLITE_TEXT ? sql_text(value) : NO_TEXT;
}

static bool is_null(sqlite3_value *value) { return sqlite3_value_type(value) == SQLITE_NULL; }

static bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

static bool match(sqlite3_context *context, sqlite3_value **argv, bool is_glob) {
  sqlite3 *db = sqlite3_context_db_handle(context);
  Text pattern = only_text(argv[0]);
  Text text = only_text(argv[1]);
  if (!pattern.data ||
      pattern.size > (size_t)sqlite3_limit(db, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, -1)) {
    return false;
  }
  if (!text.data) return is_null(argv[1]);
  int difference = is_glob ? sqlite3_strglob(pattern.data, text.data)
                           : sqlite3_strlike(pattern.data, text.data, 0);
  sqlite3_result_int(context, difference == 0);
  return true;
}

bool fast_like(sqlite3_context *context, sqlite3_value **argv) {
  return match(context, argv, false);
}

bool fast_glob(sqlite3_context *context, sqlite3_value **argv) {
  return match(context, argv, true);
}

bool fast_instr(sqlite3_context *context, sqlite3_value **argv) {
  Text text = only_text(argv[0]);
  Text wanted = only_text(argv[1]);
  if (!text.data) return is_null(argv[0]);
  if (!wanted.size || !starts_character(*wanted.data)) return false;
  const char *found = text_find(text, wanted);
  int64_t position = found != NULL;
  for (const char *at = found; at && at > text.data; at--) position += starts_character(*at);
  sqlite3_result_int64(context, position);
  return true;
}

bool fast_replace(sqlite3_context *context, sqlite3_value **argv) {
  Text rest = only_text(argv[0]);
  Text old = only_text(argv[1]);
  Text replacement = only_text(argv[2]);
  if (!rest.data) return is_null(argv[0]);
  if (!old.size || !*old.data || !replacement.data) return false;
  sqlite3_str *result = sqlite3_str_new(sqlite3_context_db_handle(context));
  for (const char *found; !sqlite3_str_errcode(result) && (found = text_find(rest, old));) {
    sqlite3_str_append(result, rest.data, (int)(found - rest.data));
    sqlite3_str_append(result, replacement.data, (int)replacement.size);
    rest = text_between(found + old.size, rest.data + rest.size);
  }
  sqlite3_str_append(result, rest.data, (int)rest.size);
  int status = sqlite3_str_errcode(result);
  int size = sqlite3_str_length(result);
  char *text = sqlite3_str_finish(result);
  if (status != SQLITE_OK) {
    sqlite3_result_error_code(context, status);
  } else {
    sqlite3_result_text(context, text ? text : "", size, text ? sqlite3_free : SQLITE_STATIC);
  }
  return true;
}
