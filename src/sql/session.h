// What the virtual tables and functions of one query share. The query owns it.
#ifndef TRACED_SQL_SESSION_H
#define TRACED_SQL_SESSION_H

#include "base/progress.h"
#include "base/sorter.h"
#include "store/tracefile/event_scan.h"

typedef struct {
  Trace *trace;
  Error fault;        // why a table or function failed; SQLite passes on only that it did
  Progress progress;  // for work that SQLite counts as one step: fails once the query should stop
  SortSpace space;    // set by the sandbox
  bool lacks_conditions;  // the SQL has no WHERE or HAVING
} SqlSession;

// The flags of a function that depends only on its arguments and the trace.
#define SQL_PURE_FUNCTION (SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS)

// What a table's callback returns to SQLite.
static inline int sql_status(const SqlSession *session) {
  return error_occurred(&session->fault) ? SQLITE_ERROR : SQLITE_OK;
}

// The same for a function, which calls it last.
static inline void sql_report(sqlite3_context *context, const SqlSession *session) {
  if (error_occurred(&session->fault)) sqlite3_result_error(context, session->fault.message, -1);
}

// An argument as text, valid during the call. NO_TEXT for NULL.
static inline Text sql_text(sqlite3_value *value) {
  const char *data = (const char *)sqlite3_value_text(value);
  return (Text){data, data ? (size_t)sqlite3_value_bytes(value) : 0};
}

// Text is copied unless `lasts`, that is, stays as it is for the whole query.
static inline void sql_return(sqlite3_context *context, Value value, bool lasts) {
  if (value.type == VALUE_INTEGER) {
    sqlite3_result_int64(context, value.integer);
  } else if (value.type == VALUE_REAL) {
    sqlite3_result_double(context, value.real);
  } else if (value.type == VALUE_TEXT) {
    sqlite3_result_text64(context, value.text.data, value.text.size,
                          lasts ? SQLITE_STATIC : SQLITE_TRANSIENT, SQLITE_UTF8);
  }
}

// Narrows `bounds` to the integers that may satisfy `column OP value`. They may be more than do:
// SQLite checks each row again.
void sql_narrow(Bounds *bounds, int op, sqlite3_value *value);

// The integer that `value` equals, as 7, 7.0 and '7' do. Else 0, which is no id.
int64_t sql_id(sqlite3_value *value);

#endif
