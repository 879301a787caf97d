#include "sql/functions/percentile.h"

#include "analysis/request.h"

enum { ROWS_BETWEEN_REPORTS = 4096 };

// A sort key that orders integers and reals together, without rounding.
typedef struct {
  int64_t nearest;    // the bits of the nearest double, after flip_if_negative
  int64_t remainder;  // the rounding error of that double, for an integer beyond 2^53
} Key;

// The state of one aggregate. SQLite zeroes it.
typedef struct {
  Sorter *keys;  // NULL until there is a row
  int64_t count;
  double percent;
  bool has_reals;
} Group;

// Maps the bits of a double to an integer that sorts in the same order. It is its own inverse.
static int64_t flip_if_negative(int64_t bits) { return bits < 0 ? bits ^ INT64_MAX : bits; }

static Key key_of(Amount number) {
  double nearest = (double)number;
  int64_t bits;
  memcpy(&bits, &nearest, sizeof bits);
  return (Key){flip_if_negative(bits), (int64_t)(number - nearest)};
}

static Amount amount_in(const Key *key) {
  return (Amount)real_from_bits(flip_if_negative(key->nearest)) + (Amount)key->remainder;
}

static bool is_number(int type) { return type == SQLITE_INTEGER || type == SQLITE_FLOAT; }

// `percent` is NULL for the median.
static bool open_group(Group *group, sqlite3_value *percent, SqlSession *session) {
  Error *error = &session->error;
  double wanted = percent ? sqlite3_value_double(percent) : 50;
  if (percent && (!is_number(sqlite3_value_numeric_type(percent)) || wanted < 0 || wanted > 100)) {
    return FAIL(error, ERROR_SQL, "percentile(x, p) needs a number from 0 to 100 as p");
  }
  if (group->keys) {
    return wanted == group->percent ||
           FAIL(error, ERROR_SQL, "percentile(x, p) needs the same p in every row of a group");
  }
  group->percent = wanted;
  return (group->keys = sorter_create(&session->space, sizeof(Key), 2, error));
}

static bool add_number(Group *group, sqlite3_value *value, Error *error) {
  int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return true;
  if (!is_number(type) || !isfinite(sqlite3_value_double(value))) {
    return FAIL(error, ERROR_SQL, "median and percentile take only finite numbers and NULL");
  }
  group->count++;
  group->has_reals |= type == SQLITE_FLOAT;
  Key key = key_of(type == SQLITE_FLOAT ? (Amount)sqlite3_value_double(value)
                                        : (Amount)sqlite3_value_int64(value));
  return sorter_add(group->keys, &key, error);
}

static void add_row(sqlite3_context *context, int argc, sqlite3_value **argv) {
  SqlSession *session = sqlite3_user_data(context);
  Group *group = sqlite3_aggregate_context(context, sizeof *group);
  if ((group || FAIL_MEMORY(&session->error)) &&
      open_group(group, argc > 1 ? argv[1] : NULL, session)) {
    add_number(group, argv[0], &session->error);
  }
  sql_report_error(context, session);
}

// Reads the next `count` numbers and returns the last of them, or 0 on failure.
static Amount read_forward(Group *group, int64_t count, SqlSession *session) {
  const Key *key = NULL;
  for (int64_t i = 1; i <= count && !error_occurred(&session->error); i++) {
    key = sorter_next(group->keys, &session->error);
    if (i % ROWS_BETWEEN_REPORTS == 0) progress_update(&session->progress, 0, &session->error);
  }
  return key ? amount_in(key) : 0;
}

// Returns a real, unless all inputs were integers and the result is too large for a real to hold
// exactly.
static Value percentile_of(Group *group, SqlSession *session) {
  double rank = group->percent * (double)(group->count - 1) / 100;
  double fraction = rank - floor(rank);
  Amount result = read_forward(group, (int64_t)rank + 1, session);
  if (fraction > 0) result += (read_forward(group, 1, session) - result) * fraction;
  return group->has_reals || fabsl(result) <= 0x1p53L ? real_value((double)result)
                                                      : integer_value(amount_as_integer(result));
}

// SQLite also calls this to discard a group, after a failure.
static void finish_group(sqlite3_context *context) {
  SqlSession *session = sqlite3_user_data(context);
  Group *group = sqlite3_aggregate_context(context, 0);
  if (!group) return;
  if (group->count) sql_return(context, percentile_of(group, session), false);
  sorter_destroy(group->keys);
  sql_report_error(context, session);
}

int percentile_register(sqlite3 *db, SqlSession *session) {
  int result = sqlite3_create_function(db, "median", 1, SQL_PURE_FUNCTION, session, NULL, add_row,
                                       finish_group);
  if (result != SQLITE_OK) return result;
  return sqlite3_create_function(db, "percentile", 2, SQL_PURE_FUNCTION, session, NULL, add_row,
                                 finish_group);
}
