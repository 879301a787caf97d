// The tables that the SQL of `--then` reads: `results`, with the rows of every trace, and `traces`.
// Their rows wait in scratch files, within the disk limit of a query. The owner calls results_init
// and results_free, and does not move a Results.
#ifndef TRACED_MULTI_RESULTS_H
#define TRACED_MULTI_RESULTS_H

#include "base/spool.h"
#include "sql/set_up.h"
#include "store/catalog/entry.h"
#include "store/db/db.h"

typedef struct {
  Spool rows;  // the first one has the names of the columns
  Spool traces;
  Budget budget;
  Error failure;
} Results;

void results_init(Results *results, const char *directory);

// The first row must hold the names of the columns.
bool results_add_row(Results *results, const Value *cells, size_t count, Error *error);

bool results_add_trace(Results *results, const Entry *entry, Error *error);

// Creates and fills the tables. Its signature is that of QueryOptions.create_tables.
bool results_create_tables(void *results, SetUp *set_up, Error *error);

void results_free(Results *results);

#endif
