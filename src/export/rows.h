// Writes rows as an aligned table, CSV or JSON, to the caller's buffer, which the caller checks.
// A RowWriter starts zeroed but for its first two members, and its owner calls rows_free.
#ifndef TRACED_EXPORT_ROWS_H
#define TRACED_EXPORT_ROWS_H

#include "base/json_writer.h"

typedef enum {
  ROWS_TABLE,
  ROWS_CSV,
  ROWS_JSON,
  ROWS_CSV_ON_TERMINAL,  // with control characters spelled out
} RowFormat;

typedef struct {
  RowFormat format;
  Text members;    // JSON only: extra members to write first; see json_put_members
  size_t written;  // rows, the header too
  size_t column_count;
  JsonWriter json;
  Buffer scratch;

  // A table holds its first rows back, to find the columns' widths.
  Buffer cells;
  Buffer texts;
  Buffer widths;
} RowWriter;

// False unless `name` is "table", "csv" or "json".
bool row_format_named(const char *name, RowFormat *format);

// The first row is the columns' names.
void rows_write(RowWriter *writer, const Value *cells, size_t count, Buffer *out);

// `failure` is why the rows ended early, or NULL.
void rows_finish(RowWriter *writer, const Error *failure, Buffer *out);

void rows_free(RowWriter *writer);

#endif
