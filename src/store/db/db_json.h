// Small results as jansson values. The caller owns what these return; NULL means failure.
#ifndef TRACED_STORE_DB_DB_JSON_H
#define TRACED_STORE_DB_DB_JSON_H

#include <jansson.h>

#include "store/db/db.h"

// An array with an object for each row, keyed by the columns' names.
json_t *db_rows_as_json(sqlite3 *db, const char *sql, const Value *values, size_t count,
                        Error *error);

// {"code", "message"}
json_t *error_to_json(const Error *error);

#endif
