// Writes a query's rows as JSON, with the column names as keys; those must need no escaping. Blobs
// become null. Nothing here owns memory, and the caller checks the writer's buffer.
#ifndef TRACED_STORE_DB_DB_JSON_H
#define TRACED_STORE_DB_DB_JSON_H

#include "base/json_writer.h"
#include "store/db/db.h"

// Adds the current row's columns to the open object.
bool db_put_columns(JsonWriter *json, sqlite3_stmt *row, Error *error);

// Writes an array with an object for each row. Finalizes `rows`, which may be the NULL of a failed
// db_prepare.
bool db_put_rows(JsonWriter *json, const char *key, sqlite3_stmt *rows, Error *error);

// Adds the first row's columns to the open object, and finalizes `rows` as db_put_rows does.
// Returns false without an error if there is no row.
bool db_put_first_row(JsonWriter *json, sqlite3_stmt *rows, Error *error);

#endif
