// Writes the file of one trace. Blocks and rows are stored on a background thread, so a call may
// report the failure of an earlier one.
// The owner calls trace_writer_destroy, and removes the file unless trace_writer_finish succeeded.
#ifndef TRACED_STORE_TRACEFILE_TRACE_WRITER_H
#define TRACED_STORE_TRACEFILE_TRACE_WRITER_H

#include "base/warnings.h"
#include "store/tracefile/details.h"
#include "store/tracefile/layout.h"
#include "store/tracefile/schema.h"

typedef struct TraceWriter TraceWriter;

TraceWriter *trace_writer_create(const char *path, Error *error);

// Adds a row made with STORED_ROW, and copies its texts. Fails at once after an earlier failure.
bool trace_writer_insert(TraceWriter *writer, StoredRow row, Error *error);

// `source` is 0 for warnings that are of none.
bool trace_writer_add_warnings(TraceWriter *writer, Warnings *warnings, int64_t source,
                               Error *error);

// Adds an event and returns its id, or 0 on failure. `row` has the kind's columns of layout.h; for
// a slice also SLICE_DEPTH, and its parent's id as SLICE_OUTER_PARENT wherever the parent lies.
// Each owner's events must come together and ascend by key, and slices after their parents.
int64_t trace_writer_add(TraceWriter *writer, EventKind kind, uint32_t owner, const int64_t *row,
                         Error *error);

enum { ROWS_IN_BATCH = 128 };

typedef struct {
  size_t count;
  int64_t columns[MAX_ROW_COLUMNS][ROWS_IN_BATCH];
} EventBatch;

// The same for several events, which is quicker.
bool trace_writer_add_batch(TraceWriter *writer, EventKind kind, uint32_t owner,
                            const EventBatch *batch, Error *error);

// Returns 0 on failure.
DetailsId trace_writer_add_details(TraceWriter *writer, const Details *details, Error *error);

// Completes the file, but does not sync it. If nothing has a time, `first_ts` is after `last_ts`.
bool trace_writer_finish(TraceWriter *writer, int64_t first_ts, int64_t last_ts, Error *error);

// Accepts NULL.
void trace_writer_destroy(TraceWriter *writer);

#endif
