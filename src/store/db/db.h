// Thin wrappers around SQLite that report failures through Error and pass cells as Value. The
// caller closes connections and finalizes statements, unless a function says otherwise.
//
//     sqlite3_stmt *rows = db_prepare(db, "SELECT name FROM t WHERE id > ?", VALUES(id), error);
//     while (db_step(rows, error)) use(db_column_text(rows, 0));
//     sqlite3_finalize(rows);
//     return !error_occurred(error);
#ifndef TRACED_STORE_DB_DB_H
#define TRACED_STORE_DB_DB_H

#include <sqlite3.h>

#include "base/error.h"
#include "base/value.h"

// Expands to two arguments: an array of values and its length.
#define VALUES(...) \
  (const Value[]){__VA_ARGS__}, sizeof((const Value[]){__VA_ARGS__}) / sizeof(Value)
#define NO_VALUES NULL, 0

// Fills `error` from the SQLite code `result`, and returns false.
bool db_fail(sqlite3 *db, int result, Error *error);

sqlite3 *db_open(const char *path, int flags, Error *error);

// Opens a file that never changes and may come from anywhere. It takes no locks, and does not trust
// the schema.
sqlite3 *db_open_immutable(const char *path, Error *error);

bool db_exec(sqlite3 *db, const char *script, Error *error);

// Resets the statement and binds the values. Texts are not copied, so they must stay valid while it
// runs.
bool db_bind(sqlite3_stmt *statement, const Value *values, size_t count, Error *error);

sqlite3_stmt *db_prepare(sqlite3 *db, const char *sql, const Value *values, size_t count,
                         Error *error);

// Returns true if there is a row. Returns false at the end, on failure, and if `statement` is the
// NULL from a failed db_prepare.
bool db_step(sqlite3_stmt *statement, Error *error);

// Prepares, runs and finalizes one statement.
bool db_run(sqlite3 *db, const char *sql, const Value *values, size_t count, Error *error);

// Runs a query. `*result` is the first column of its first row, or 0 if there is no row.
bool db_get_integer(sqlite3 *db, const char *sql, int64_t *result, Error *error);

// Returns whether `check`, a query on SQLite's integrity_check or quick_check, gives true. Those
// checks report a page that they cannot load as damaged, so an I/O error or lack of memory is
// detected here and fills `error`.
bool db_passes_check(sqlite3 *db, const char *check, Error *error);

// The text is valid until the statement is stepped, reset or finalized.
Value db_column(sqlite3_stmt *statement, int column);
Text db_column_text(sqlite3_stmt *statement, int column);

#endif
