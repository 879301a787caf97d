// Inserts rows into the tables of one connection, and caches a prepared INSERT for each table. An
// Inserter starts zeroed except for `db`, which it borrows. Its owner calls inserter_free before
// closing `db`.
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

// `table` must outlive the inserter. `values` has one value for each column, in their order.
bool inserter_add(Inserter *inserter, const char *table, const Value *values, size_t count,
                  Error *error);

// Inserts `rows` consecutive rows from `values`, several times as fast as one by one.
bool inserter_add_rows(Inserter *inserter, const char *table, const Value *values, size_t columns,
                       size_t rows, Error *error);

// Inserts every row that the query `sql` gives on the connection `from`.
bool inserter_copy(Inserter *inserter, const char *table, sqlite3 *from, const char *sql,
                   Error *error);

void inserter_free(Inserter *inserter);

#endif
