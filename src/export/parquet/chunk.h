// Writes a column of one row group as a column chunk: an optional dictionary page and one data
// page, compressed with zstd. A zeroed ChunkWriter is ready. Its owner calls chunk_writer_free.
#ifndef TRACED_EXPORT_PARQUET_CHUNK_H
#define TRACED_EXPORT_PARQUET_CHUNK_H

#include "export/parquet/column.h"

typedef struct {
  int64_t offset;              // in the file, of the next page
  int64_t uncompressed_bytes;  // of all pages so far, with their headers
  struct ZSTD_CCtx_s *zstd;
  Buffer page;
  Buffer compressed;
  Buffer ids;  // uint32_t: a small integer's id in the dictionary
} ChunkWriter;

// Appends the pages to `out` and their ColumnChunk struct to `footer`, both of which the caller
// checks. It overwrites the column's values.
bool chunk_write(ChunkWriter *writer, ParquetColumn *column, Buffer *out, Buffer *footer,
                 Error *error);

void chunk_writer_free(ChunkWriter *writer);

#endif
