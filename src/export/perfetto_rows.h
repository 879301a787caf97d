// Formats rows as Perfetto's QueryResult message, which its trace_processor.proto specifies. It
// appends to the caller's buffer, which the caller checks and may drain between calls. A
// PerfettoRows starts zeroed, and its owner calls perfetto_rows_free.
#ifndef TRACED_EXPORT_PERFETTO_ROWS_H
#define TRACED_EXPORT_PERFETTO_ROWS_H

#include "base/buffer.h"
#include "base/value.h"

typedef struct {
  bool has_columns;
  // The batch that is being collected. Each type of cell has a list of its own.
  Buffer types;
  Buffer integers;
  Buffer reals;
  Buffer strings;
  Buffer batch;  // the message, which so far has only the blobs
} PerfettoRows;

// The first row must hold the column names.
void perfetto_rows_write(PerfettoRows *rows, const Value *cells, size_t count, Buffer *out);

// Writes the last batch. After a failure, call perfetto_write_error instead.
void perfetto_rows_finish(PerfettoRows *rows, Buffer *out);

enum { QUERY_RESULT_ERROR = 2 };

// Writes the error's message as a string field. It may follow any batch.
void perfetto_write_error(const Error *error, unsigned field, Buffer *out);

void perfetto_rows_free(PerfettoRows *rows);

#endif
