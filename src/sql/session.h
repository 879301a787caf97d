// What the virtual tables and functions of one query share. The query owns it.
#ifndef TRACED_SQL_SESSION_H
#define TRACED_SQL_SESSION_H

#include "store/event_scan.h"

typedef struct {
  Trace *trace;
  Error fault;  // why a table or function failed; SQLite passes on only that it did
} SqlSession;

// What a callback returns to SQLite.
static inline int sql_status(const SqlSession *session) {
  return error_occurred(&session->fault) ? SQLITE_ERROR : SQLITE_OK;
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

// The start of each virtual table's struct, and callbacks for it.
typedef struct {
  sqlite3_vtab base;
  SqlSession *session;
} SqlTable;

int sql_table_connect(sqlite3 *db, SqlSession *session, const char *schema, size_t size,
                      sqlite3_vtab **table);
int sql_table_disconnect(sqlite3_vtab *table);

// Narrows `bounds` to the integers that may satisfy `column OP value`. They may be more than do:
// SQLite checks each row again.
void sql_narrow(Bounds *bounds, int op, sqlite3_value *value);

#endif
