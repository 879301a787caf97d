#include "sql/functions/time_guards.h"

#include <math.h>
#include <stdlib.h>

#include "base/budget.h"
#include "sql/functions/fast_paths.h"

#ifndef SQLITE_RESULT_SUBTYPE
#define SQLITE_RESULT_SUBTYPE 0  // needed, and defined, from SQLite 3.45 on
#endif

// SQLite's JSON functions tag their results with JSON_SUBTYPE.
enum { ANY_COUNT = -1, JSON_SUBTYPE = 'J' };

enum { MATCH_STEPS_PER_SECOND = 500 * 1000 * 1000 };

typedef struct {
  const char *name;
  int argc;
  unsigned subtype;                                 // of the result
  double (*steps)(int argc, sqlite3_value **argv);  // in the worst case
  double steps_per_second;
  bool (*fast_path)(sqlite3_context *context, sqlite3_value **argv);  // may be NULL
} Function;

// A number counts as 1, because sqlite3_value_bytes would convert it to text.
static double size_of(sqlite3_value *value) {
  int type = sqlite3_value_type(value);
  return type == SQLITE_TEXT || type == SQLITE_BLOB ? sqlite3_value_bytes(value) : 1;
}

static double pairs_of_bytes(int argc, sqlite3_value **argv) {
  (void)argc;
  return size_of(argv[0]) * size_of(argv[1]);
}

// printf repeats a %c as often as its precision says, even once the result has grown too long.
static double repeated_characters(int argc, sqlite3_value **argv) {
  const char *at = argc ? sql_text(argv[0]).data : NULL;
  double total = 0;
  for (int next = 1; at && (at = strchr(at, '%')) && *++at; at += *at != '\0') {
    double precision = 0;
    for (; *at && strchr("-+ #!,.*l0123456789", *at); at++) {
      if (*at == '.') precision = (double)strtoull(at + 1, NULL, 10);
      if (*at != '*' || next >= argc) continue;
      int given = sqlite3_value_int(argv[next++]);
      if (at[-1] == '.') precision = fabs((double)given);
    }
    if (*at == 'c') total += fmin(precision, INT32_MAX);
    next += *at != '%' && *at != 'n';
  }
  return total;
}

static const Function FUNCTIONS[] = {
    {"like", 2, 0, pairs_of_bytes, MATCH_STEPS_PER_SECOND, fast_like},
    {"like", 3, 0, pairs_of_bytes, MATCH_STEPS_PER_SECOND, NULL},
    {"glob", 2, 0, pairs_of_bytes, MATCH_STEPS_PER_SECOND, fast_glob},
    {"instr", 2, 0, pairs_of_bytes, 2e10, fast_instr},
    {"replace", 3, 0, pairs_of_bytes, 2e10, fast_replace},
    {"trim", 2, 0, pairs_of_bytes, 2e8, NULL},
    {"ltrim", 2, 0, pairs_of_bytes, 2e8, NULL},
    {"rtrim", 2, 0, pairs_of_bytes, 2e8, NULL},
    {"json_patch", 2, JSON_SUBTYPE, pairs_of_bytes, 2e10, NULL},
    {"printf", ANY_COUNT, 0, repeated_characters, 3e8, NULL},
    {"format", ANY_COUNT, 0, repeated_characters, 3e8, NULL},
};

typedef struct {
  const Function *function;
  SqlSession *session;
  double time_limit;
  sqlite3 *unguarded;  // a connection without guards, to call the original; opened on first use
  Buffer calls;        // sqlite3_stmt *, indexed by argument count; NULL until prepared
} Guard;

static void destroy_guard(void *argument) {
  Guard *guard = argument;
  for (size_t i = 0; i < BUFFER_COUNT(sqlite3_stmt *, &guard->calls); i++) {
    sqlite3_finalize(BUFFER_ITEMS(sqlite3_stmt *, &guard->calls)[i]);
  }
  buffer_free(&guard->calls);
  sqlite3_close(guard->unguarded);
  free(guard);
}

static sqlite3 *open_unguarded(sqlite3 *guarded, Error *error) {
  static const int LIMITS[] = {SQLITE_LIMIT_LENGTH, SQLITE_LIMIT_LIKE_PATTERN_LENGTH};
  sqlite3 *db = db_open(":memory:", SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, error);
  for (size_t i = 0; db && i < COUNT_OF(LIMITS); i++) {
    sqlite3_limit(db, LIMITS[i], sqlite3_limit(guarded, LIMITS[i], -1));
  }
  return db;
}

static sqlite3_stmt *find_or_prepare_call(Guard *guard, int argc, Error *error) {
  if (!buffer_zero_extend(&guard->calls, ((size_t)argc + 1) * sizeof(sqlite3_stmt *))) {
    (void)FAIL_MEMORY(error);
    return NULL;
  }
  sqlite3_stmt **call = BUFFER_ITEMS(sqlite3_stmt *, &guard->calls) + argc;
  if (*call) return *call;
  Buffer sql = {0};
  buffer_printf(&sql, "SELECT %s(", guard->function->name);
  for (int i = 0; i < argc; i++) buffer_add(&sql, i ? TEXT(", ?") : TEXT("?"));
  buffer_printf(&sql, ")");
  if (buffer_check(&sql, error)) *call = db_prepare(guard->unguarded, sql.data, NO_VALUES, error);
  buffer_free(&sql);
  return *call;
}

static void call_original(Guard *guard, sqlite3_context *context, int argc, sqlite3_value **argv) {
  Error *error = &guard->session->error;
  if (!guard->unguarded)
    guard->unguarded = open_unguarded(sqlite3_context_db_handle(context), error);
  sqlite3_stmt *call = guard->unguarded ? find_or_prepare_call(guard, argc, error) : NULL;
  if (!call) return;
  int result = SQLITE_OK;
  for (int i = 0; i < argc && result == SQLITE_OK; i++) {
    result = sqlite3_bind_value(call, i + 1, argv[i]);
  }
  if (result == SQLITE_OK) result = sqlite3_step(call);
  if (result == SQLITE_ROW) {
    sqlite3_result_value(context, sqlite3_column_value(call, 0));
    if (guard->function->subtype) sqlite3_result_subtype(context, guard->function->subtype);
  } else if (result == SQLITE_NOMEM) {
    (void)FAIL_MEMORY(error);
  } else {
    error_set(error, ERROR_SQL, "%s", sqlite3_errmsg(guard->unguarded));
  }
  sqlite3_reset(call);
  sqlite3_clear_bindings(call);
}

// Fails if a call that may take `seconds` could exceed the limit, which is 0 for none.
static bool has_time_for(const char *function, double seconds, double time_limit, Error *error) {
  static const double NOTICEABLE_SECONDS = 1e-3;
  if (time_limit && seconds > time_limit) {
    return FAIL(error, ERROR_TIME_LIMIT,
                "one call of %s() on values this long could run past the time limit of %g s; "
                "--query-timeout raises it",
                function, time_limit);
  }
  return seconds <= NOTICEABLE_SECONDS || budget_has_time() || budget_check(error);
}

static double current_time_limit(void) {
  return budget_current() ? budget_current()->time_limit : 0;
}

bool time_guards_allow_match(const char *function, size_t pattern_size, size_t text_size,
                             Error *error) {
  double seconds = (double)pattern_size * (double)text_size / MATCH_STEPS_PER_SECOND;
  return has_time_for(function, seconds, current_time_limit(), error);
}

static void call_guarded(sqlite3_context *context, int argc, sqlite3_value **argv) {
  Guard *guard = sqlite3_user_data(context);
  const Function *function = guard->function;
  double seconds = function->steps(argc, argv) / function->steps_per_second;
  if (has_time_for(function->name, seconds, guard->time_limit, &guard->session->error) &&
      (!function->fast_path || !function->fast_path(context, argv))) {
    call_original(guard, context, argc, argv);
  }
  sql_report_error(context, guard->session);
}

int time_guards_register(sqlite3 *db, SqlSession *session) {
  double time_limit = current_time_limit();
  int result = SQLITE_OK;
  for (size_t i = 0; time_limit && i < COUNT_OF(FUNCTIONS) && result == SQLITE_OK; i++) {
    const Function *function = &FUNCTIONS[i];
    Guard *guard = allocate(sizeof *guard, &session->error);
    if (!guard) return SQLITE_NOMEM;
    *guard = (Guard){function, session, .time_limit = time_limit};
    int flags = SQL_PURE_FUNCTION;
    if (function->subtype) flags |= SQLITE_RESULT_SUBTYPE;
    result = sqlite3_create_function_v2(db, function->name, function->argc, flags, guard,
                                        call_guarded, NULL, NULL, destroy_guard);
  }
  return result;
}
