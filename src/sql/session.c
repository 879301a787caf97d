#include "sql/session.h"

#include "base/numbers.h"

static int64_t clamp_to_integer(double real) {
  return real >= 0x1p63 ? INT64_MAX : real <= -0x1p63 ? INT64_MIN : (int64_t)real;
}

// The nearest integers below and above `value`, converted as for comparison with an INTEGER column.
// Text is converted in place, which SQLite allows for an argument. A copy would not do: from 3.52
// on, sqlite3_value_numeric_type crashes on the result of sqlite3_value_dup.
static Bounds integers_around(sqlite3_value *value) {
  int type = sqlite3_value_numeric_type(value);
  Bounds around = UNBOUNDED;
  if (type == SQLITE_INTEGER) {
    around.low = around.high = sqlite3_value_int64(value);
  } else if (type == SQLITE_FLOAT) {
    double real = sqlite3_value_double(value);
    around = (Bounds){clamp_to_integer(floor(real)), clamp_to_integer(ceil(real))};
  } else if (type == SQLITE_NULL) {
    around = (Bounds){INT64_MAX, INT64_MIN};
  }
  return around;
}

void sql_narrow(Bounds *bounds, int op, sqlite3_value *value) {
  Bounds around = integers_around(value);
  if (op == SQLITE_INDEX_CONSTRAINT_EQ && around.low != around.high) {
    around = (Bounds){INT64_MAX, INT64_MIN};
  }
  if (op != SQLITE_INDEX_CONSTRAINT_LT && op != SQLITE_INDEX_CONSTRAINT_LE) {
    bounds->low = max_int64(bounds->low, around.low);
  }
  if (op != SQLITE_INDEX_CONSTRAINT_GT && op != SQLITE_INDEX_CONSTRAINT_GE) {
    bounds->high = min_int64(bounds->high, around.high);
  }
}

int64_t sql_id(sqlite3_value *value) {
  Bounds around = integers_around(value);
  return around.low == around.high ? around.low : 0;
}
