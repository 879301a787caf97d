// The state that the virtual tables and functions of one query share. The Query owns it.
#ifndef TRACED_SQL_SESSION_H
#define TRACED_SQL_SESSION_H

#include "base/progress.h"
#include "base/sorter.h"
#include "store/tracefile/event_scan.h"

// Patterns are limited because one LIKE cannot be interrupted, and its cost grows with its pattern.
enum { MAX_PATTERN_LENGTH = 2000, MAX_TABLE_NAME = 16 };

// A table that a query reads again and again.
typedef struct {
  char table[MAX_TABLE_NAME];
  uint64_t starts;
  uint64_t rows;     // roughly, in all
  uint64_t matches;  // those of the rows that came from an index
} InnerLoop;

typedef struct {
  Trace *trace;
  Error error;             // why a table or function failed; SQLite only reports that it did
  Progress progress;       // for long work within one SQLite step; fails when the query must stop
  SortSpace space;         // set by the sandbox
  bool lacks_conditions;   // the SQL has no WHERE or HAVING
  bool has_outer_joins;    // the SQL has LEFT, RIGHT or FULL
  bool may_collate_lists;  // the SQL has COLLATE, and IN or an OR that SQLite may turn into IN
  unsigned statement;      // changes when the earlier statements have been finalized
  InnerLoop loop;          // the one that has read the most rows, if any has read many
} SqlSession;

// The flags of a function that depends only on its arguments and the trace.
#define SQL_PURE_FUNCTION (SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS)

// The status for a virtual table's callback to return to SQLite.
static inline int sql_status(const SqlSession *session) {
  return error_occurred(&session->error) ? SQLITE_ERROR : SQLITE_OK;
}

// Passes any error in the session on to SQLite. A SQL function calls this last.
static inline void sql_report_error(sqlite3_context *context, const SqlSession *session) {
  if (error_occurred(&session->error)) sqlite3_result_error(context, session->error.message, -1);
}

// Returns an argument as text, which is valid during the call, or NO_TEXT for NULL.
static inline Text sql_text(sqlite3_value *value) {
  const char *data = (const char *)sqlite3_value_text(value);
  return (Text){data, data ? (size_t)sqlite3_value_bytes(value) : 0};
}

// Sets the result of a function or column. Text is copied unless `is_static`, which promises that
// it stays unchanged for the whole query.
static inline void sql_return(sqlite3_context *context, Value value, bool is_static) {
  if (value.type == VALUE_INTEGER) {
    sqlite3_result_int64(context, value.integer);
  } else if (value.type == VALUE_REAL) {
    sqlite3_result_double(context, value.real);
  } else if (value.type == VALUE_TEXT) {
    sqlite3_result_text64(context, value.text.data, value.text.size,
                          is_static ? SQLITE_STATIC : SQLITE_TRANSIENT, SQLITE_UTF8);
  }
}

// Whether a SQLITE_INDEX_CONSTRAINT_ constant is =, <, <=, > or >=.
static inline bool sql_is_comparison(int op) { return op <= SQLITE_INDEX_CONSTRAINT_GE; }

// Narrows `bounds` to the integers that may satisfy `column OP value`. The bounds may be too wide,
// which is harmless because SQLite checks each row again. Here and in sql_id, `value` must be an
// argument of xFilter or of a function, and text that spells a number becomes that number.
void sql_narrow(Bounds *bounds, int op, sqlite3_value *value);

// Returns the integer that `value` equals, such as 7 for 7, 7.0 or '7'. Otherwise returns 0, which
// is never an id.
int64_t sql_id(sqlite3_value *value);

#endif
