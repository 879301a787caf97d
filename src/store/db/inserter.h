// Adds rows to the tables of one connection, keeping INSERTs prepared for each. An Inserter
// starts zeroed but for `db`, which it borrows. Its owner calls inserter_free before closing that.
#ifndef TRACED_STORE_DB_INSERTER_H
#define TRACED_STORE_DB_INSERTER_H

#include "store/db/db.h"

enum { MAX_INSERTER_TABLES = 32, MAX_INSERTER_COLUMNS = 16 };

// The statements are prepared on first use.
typedef struct {
  const char *name;
  sqlite3_stmt *add_one;
  sqlite3_stmt *add_many;
} InserterTable;

typedef struct {
  sqlite3 *db;
  InserterTable tables[MAX_INSERTER_TABLES];
} Inserter;

// `table` is a literal, and there is a value for each of its columns.
bool inserter_add(Inserter *inserter, const char *table, const Value *values, size_t count,
                  Error *error);

// The same for `rows` rows in a row, several times as fast.
bool inserter_add_rows(Inserter *inserter, const char *table, const Value *values, size_t columns,
                       size_t rows, Error *error);

// Adds every row of a query on another connection.
bool inserter_copy(Inserter *inserter, const char *table, sqlite3 *from, const char *sql,
                   Error *error);

void inserter_free(Inserter *inserter);

#endif
