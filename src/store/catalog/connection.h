// The catalog's SQLite connection, for the files of this folder. The Catalog owns it.
#ifndef TRACED_STORE_CATALOG_CONNECTION_H
#define TRACED_STORE_CATALOG_CONNECTION_H

#include "store/catalog/catalog.h"
#include "store/db/db.h"

// Opens a second connection, which the caller closes.
sqlite3 *catalog_connect_again(Catalog *catalog, Error *error);

// Keeps other threads off the connection until catalog_unlock. Calls may nest.
sqlite3 *catalog_lock(Catalog *catalog);
void catalog_unlock(Catalog *catalog);

// Runs a statement that writes. If it changes no row, that is a failure with the code `missing`,
// unless `missing` is ERROR_NONE.
bool catalog_change(Catalog *catalog, const char *sql, const Value *values, size_t count,
                    ErrorCode missing, Error *error);

// `*result` is the first column of the query's first row, or 0 if there is none.
bool catalog_select_integer(Catalog *catalog, const char *sql, const Value *values, size_t count,
                            int64_t *result, Error *error);

// Like catalog_begin, for changes that need not survive a power cut, and so are not synced.
bool catalog_begin_unsynced(Catalog *catalog, Error *error);

// The fields of a RankInfo, each after a comma, to end a list of columns.
#define RANK_INFO_COLUMN(name) ", " #name
#define RANK_INFO_COLUMNS RANK_INFO_FIELDS(RANK_INFO_COLUMN)

// Reads those columns, which start at number `column`.
static inline RankInfo rank_info_from_row(sqlite3_stmt *row, int column) {
  RankInfo info;
#define READ_FIELD(name) info.name = sqlite3_column_int64(row, column++);
  RANK_INFO_FIELDS(READ_FIELD)
#undef READ_FIELD
  return info;
}

#endif
