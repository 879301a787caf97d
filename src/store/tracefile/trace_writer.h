// Writes the file of one trace. Blocks and rows are stored on a background thread, so a call may
// report the failure of an earlier one. The owner calls trace_writer_destroy, and removes the file
// unless trace_writer_finish succeeded.
//
//     TraceWriter *writer = trace_writer_create(path, error);
//     bool ok = writer && trace_writer_add(writer, EVENTS_COUNTERS, track, event, error) &&
//               trace_writer_insert(writer, STORED_ROW(tracks, .id = id_value(track)), error) &&
//               trace_writer_finish(writer, first_ts, last_ts, error);
//     trace_writer_destroy(writer);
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

// Like trace_writer_insert, but faster, for `count` rows of integers of a packed table. `columns`
// has an array for each column, except that the table's own ids are ignored. In a column described
// with ID, 0 is stored as NULL unless the type says NOT NULL.
bool trace_writer_insert_integers(TraceWriter *writer, StoredTableId table,
                                  const int64_t *const *columns, size_t count, Error *error);

// Adds a row for each kind of warning that occurred. `source` is 0 if they belong to no source.
bool trace_writer_add_warnings(TraceWriter *writer, Warnings *warnings, int64_t source,
                               Error *error);

// Adds an event and returns its id, or 0 on failure. `row` has the kind's stored columns, as in
// layout.h. A slice also has SLICE_DEPTH, and its parent's id in SLICE_OUTER_PARENT even if the
// parent is in the same block. Each owner's events must be added consecutively and in the order of
// their keys, and a slice after its parent.
int64_t trace_writer_add(TraceWriter *writer, EventKind kind, uint32_t owner, const int64_t *row,
                         Error *error);

enum { ROWS_IN_BATCH = 128 };

typedef struct {
  size_t count;
  int64_t columns[MAX_ROW_COLUMNS][ROWS_IN_BATCH];
} EventBatch;

// Like trace_writer_add for several events, but faster.
bool trace_writer_add_batch(TraceWriter *writer, EventKind kind, uint32_t owner,
                            const EventBatch *batch, Error *error);

// Stores a record of details and returns its id, or 0 on failure.
DetailsId trace_writer_add_details(TraceWriter *writer, const Details *details, Error *error);

// Completes the file, but does not sync it. If no event has a time, pass a `first_ts` greater than
// `last_ts`.
bool trace_writer_finish(TraceWriter *writer, int64_t first_ts, int64_t last_ts, Error *error);

// Accepts NULL.
void trace_writer_destroy(TraceWriter *writer);

#endif
