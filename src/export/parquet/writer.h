// Writes a Parquet file of flat, optional columns, as github.com/apache/parquet-format specifies
// it. It holds one row group in memory, and appends to the caller's buffer, which may be drained
// between calls. A zeroed ParquetWriter has no columns. Its owner calls parquet_writer_free:
//
//     ParquetWriter writer = {0};
//     bool ok = parquet_add_column(&writer, TEXT("dur"), PARQUET_INT64, error);
//     while (ok && has_rows) {
//       parquet_add_value(parquet_column(&writer, 0), integer_value(dur));
//       ok = parquet_room(&writer) || parquet_end_row_group(&writer, &out, error);
//     }
//     ok = ok && parquet_finish(&writer, &out, error);
//     parquet_writer_free(&writer);
#ifndef TRACED_EXPORT_PARQUET_WRITER_H
#define TRACED_EXPORT_PARQUET_WRITER_H

#include "export/parquet/chunk.h"

// A row group ends once its distinct texts take this many bytes.
enum { MAX_ROW_GROUP_TEXT = 4 << 20 };

typedef struct {
  Buffer columns;  // ParquetColumn
  ChunkWriter chunks;
  Buffer row_groups;  // their structs, for the footer
  size_t row_group_count;
  int64_t row_count;  // in those row groups
} ParquetWriter;

// All columns are added before the first value.
bool parquet_add_column(ParquetWriter *writer, Text name, ParquetType type, Error *error);

static inline size_t parquet_column_count(const ParquetWriter *writer) {
  return BUFFER_COUNT(ParquetColumn, &writer->columns);
}

static inline ParquetColumn *parquet_column(const ParquetWriter *writer, size_t index) {
  return BUFFER_ITEMS(ParquetColumn, &writer->columns) + index;
}

// The functions below need at least one column, and equally many rows in each.

// How many more rows the row group takes. It is 0 after a failed allocation.
size_t parquet_room(const ParquetWriter *writer);

bool parquet_end_row_group(ParquetWriter *writer, Buffer *out, Error *error);

// Ends the last row group, and writes the footer.
bool parquet_finish(ParquetWriter *writer, Buffer *out, Error *error);

void parquet_writer_free(ParquetWriter *writer);

#endif
