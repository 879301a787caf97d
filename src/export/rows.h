// Formats rows as an aligned table, CSV, JSON, Markdown or Parquet. It appends to the caller's
// buffer, which the caller checks for a failed allocation and may drain between calls. The owner
// sets `format` and optionally the rest of the first group of members, zeroes the others, and calls
// rows_free:
//
//     RowWriter writer = {.format = ROWS_CSV};
//     rows_write(&writer, column_names, count, &out);
//     rows_write(&writer, cells, count, &out);  // for each row
//     rows_finish(&writer, NULL, &out);
//     rows_free(&writer);
#ifndef TRACED_EXPORT_ROWS_H
#define TRACED_EXPORT_ROWS_H

#include "base/json_writer.h"
#include "export/output.h"

typedef enum {
  ROWS_TABLE,
  ROWS_CSV,
  ROWS_JSON,
  ROWS_MARKDOWN,
  ROWS_PARQUET,  // its writer's owner must call rows_check, and rows_drain or rows_flush_all
  // Kinds of CSV, which have no name.
  ROWS_CSV_ON_TERMINAL,  // with control characters escaped
  ROWS_UNGUARDED_CSV,    // without the apostrophe that keeps a spreadsheet from running text
  ROWS_UNGUARDED_CSV_ON_TERMINAL,
} RowFormat;

typedef struct {
  RowFormat format;
  Text members;  // JSON only: extra members to write first; see json_put_members
  // A bit for each column whose text is a figure that traced formatted. It is treated as a number.
  uint32_t figure_columns;
  // If not 0, a table measures all its rows, as a terminal shows them, and pads up to this width.
  size_t max_column_width;

  size_t written;  // rows so far, including the header
  size_t column_count;
  JsonWriter json;
  Buffer scratch;

  // A table buffers its first rows, to measure the column widths.
  Buffer cells;
  Buffer texts;
  Buffer widths;

  struct ParquetResult *parquet;
  Error parquet_error;
} RowWriter;

#define ROW_FORMAT_NAMES "table, csv, json or markdown"
#define QUERY_FORMAT_NAMES "table, csv, json, markdown or parquet"

// Returns false unless `name` is one of the latter.
bool row_format_named(const char *name, RowFormat *format);

// The first row must hold the column names.
void rows_write(RowWriter *writer, const Value *cells, size_t count, Buffer *out);

// Reports any failure of rows_write, and of `out`.
bool rows_check(const RowWriter *writer, const Buffer *out, Error *error);

// Parquet holds its rows back. After the last, each call appends a part of the file. Returns false
// once nothing is left, and on failure.
bool rows_drain(RowWriter *writer, Buffer *out, Error *error);

// Calls rows_drain and rows_finish after the last row, and flushes all that they give.
bool rows_flush_all(RowWriter *writer, Output *output, Error *error);

// `failure` is the reason why the rows ended early, or NULL. JSON reports it as "error".
void rows_finish(RowWriter *writer, const Error *failure, Buffer *out);

void rows_free(RowWriter *writer);

#endif
