// Writes the rows of a query as Parquet. A column of SQLite may hold any type in any row, so the
// rows wait in a scratch file until all are known, and each column then gets a type that holds all
// of its values exactly. The owner calls parquet_result_destroy.
#ifndef TRACED_EXPORT_PARQUET_RESULT_H
#define TRACED_EXPORT_PARQUET_RESULT_H

#include "base/buffer.h"
#include "base/value.h"

typedef struct ParquetResult ParquetResult;

// `names` has the name of each column. One that repeats gets a suffix, such as _1.
ParquetResult *parquet_result_create(const Value *names, size_t count, Error *error);

// `cells` has a value for each column.
bool parquet_result_add(ParquetResult *result, const Value *cells, Error *error);

// Call this after the last row. It appends the next row group, or the end of the file. Returns
// false once there is nothing left to append, and on failure.
bool parquet_result_next(ParquetResult *result, Buffer *out, Error *error);

// Accepts NULL.
void parquet_result_destroy(ParquetResult *result);

#endif
