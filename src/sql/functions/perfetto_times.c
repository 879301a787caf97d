#include "sql/functions/perfetto_times.h"

typedef struct {
  const char *from;  // the names of its two functions
  const char *to;
  int64_t nanoseconds;
} TimeUnit;

#define SECOND INT64_C(1000000000)
#define UNIT(name, nanoseconds) \
  { "time_from_" name, "time_to_" name, nanoseconds }

static const TimeUnit UNITS[] = {
    UNIT("ns", 1),
    UNIT("us", 1000),
    UNIT("ms", 1000000),
    UNIT("s", SECOND),
    UNIT("min", 60 * SECOND),
    UNIT("hours", 3600 * SECOND),
    UNIT("days", 86400 * SECOND),
};

// Both conversions follow SQL's arithmetic: integers stay integers unless they overflow.

static void time_from(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  const TimeUnit *unit = sqlite3_user_data(context);
  int type = sqlite3_value_numeric_type(argv[0]);
  int64_t product;
  if (type == SQLITE_INTEGER &&
      !__builtin_mul_overflow(sqlite3_value_int64(argv[0]), unit->nanoseconds, &product)) {
    sqlite3_result_int64(context, product);
  } else if (type != SQLITE_NULL) {
    sqlite3_result_double(context, sqlite3_value_double(argv[0]) * (double)unit->nanoseconds);
  }
}

static void time_to(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  const TimeUnit *unit = sqlite3_user_data(context);
  int type = sqlite3_value_numeric_type(argv[0]);
  if (type == SQLITE_INTEGER) {
    sqlite3_result_int64(context, sqlite3_value_int64(argv[0]) / unit->nanoseconds);
  } else if (type != SQLITE_NULL) {
    sqlite3_result_double(context, sqlite3_value_double(argv[0]) / (double)unit->nanoseconds);
  }
}

static void trace_start(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc, (void)argv;
  const Trace *trace = sqlite3_user_data(context);
  sqlite3_result_int64(context, trace->start_ts);
}

static void trace_end(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc, (void)argv;
  const Trace *trace = sqlite3_user_data(context);
  sqlite3_result_int64(context, trace->end_ts);
}

static void trace_dur(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc, (void)argv;
  const Trace *trace = sqlite3_user_data(context);
  sqlite3_result_int64(context, saturating_subtract(trace->end_ts, trace->start_ts));
}

static int add(sqlite3 *db, const char *name, int argc, const void *data,
               void (*function)(sqlite3_context *, int, sqlite3_value **)) {
  return sqlite3_create_function(db, name, argc, SQL_PURE_FUNCTION, (void *)data, function, NULL,
                                 NULL);
}

int trace_bounds_register(sqlite3 *db, SqlSession *session) {
  int result = add(db, "trace_start", 0, session->trace, trace_start);
  if (result == SQLITE_OK) result = add(db, "trace_end", 0, session->trace, trace_end);
  return result == SQLITE_OK ? add(db, "trace_dur", 0, session->trace, trace_dur) : result;
}

int time_conversions_register(sqlite3 *db, SqlSession *session) {
  (void)session;
  int result = SQLITE_OK;
  for (const TimeUnit *unit = UNITS; unit < UNITS + COUNT_OF(UNITS) && result == SQLITE_OK;
       unit++) {
    result = add(db, unit->from, 1, unit, time_from);
    if (result == SQLITE_OK) result = add(db, unit->to, 1, unit, time_to);
  }
  return result;
}
