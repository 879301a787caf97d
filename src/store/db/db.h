// SQLite with this project's errors and values. Callers close connections and finalize statements,
// except where a function says that it does.
#ifndef TRACED_STORE_DB_DB_H
#define TRACED_STORE_DB_DB_H

#include <sqlite3.h>

#include "base/error.h"
#include "base/value.h"

// A list of values as two arguments: the array and its length.
#define VALUES(...) \
  (const Value[]){__VA_ARGS__}, sizeof((const Value[]){__VA_ARGS__}) / sizeof(Value)
#define NO_VALUES NULL, 0

// Always false. `result` is SQLite's code for the failure.
bool db_fail(sqlite3 *db, int result, Error *error);

sqlite3 *db_open(const char *path, int flags, Error *error);

// For a file that never changes and may come from anywhere: no locks, and its schema is not
// trusted.
sqlite3 *db_open_immutable(const char *path, Error *error);

bool db_exec(sqlite3 *db, const char *script, Error *error);

// Text among the values must outlive the statement's run.
bool db_bind(sqlite3_stmt *statement, const Value *values, size_t count, Error *error);

sqlite3_stmt *db_prepare(sqlite3 *db, const char *sql, const Value *values, size_t count,
                         Error *error);

// True with a row. False at the end, on failure, and for the NULL of a failed db_prepare.
bool db_step(sqlite3_stmt *statement, Error *error);

// Prepares, runs and finalizes.
bool db_run(sqlite3 *db, const char *sql, const Value *values, size_t count, Error *error);

// The same, giving the first column of the first row, or 0.
bool db_get_integer(sqlite3 *db, const char *sql, int64_t *result, Error *error);

// Whether `check`, a query on SQLite's integrity or quick check, gives true. False on failure too.
// The check itself takes a page that it cannot load for a damaged one.
bool db_passes_check(sqlite3 *db, const char *check, Error *error);

// Valid until the statement moves on.
Value db_column(sqlite3_stmt *statement, int column);
Text db_column_text(sqlite3_stmt *statement, int column);

#endif
