// The tables of a trace that go to ClickHouse row by row, as stored_NAME. Nothing here owns memory.
#ifndef TRACED_FLEET_COPIED_TABLES_H
#define TRACED_FLEET_COPIED_TABLES_H

#include "store/tracefile/schema.h"

typedef enum {
  // Those that an analysis reads back. Each comes after the tables whose ids it holds.
  COPIED_SOURCES,
  COPIED_PROCESSES,
  COPIED_THREADS,
  COPIED_TRACKS,
  COPIED_WARNINGS,
  COPIED_FUNCTION_TOTALS,
  COPIED_CALL_EDGES,
  COPIED_LINE_TOTALS,
  READ_BACK_COUNT,
  COPIED_METADATA = READ_BACK_COUNT,
  // Those that are published on request.
  FIRST_COPIED_EVENTS,
  COPIED_SLICES = FIRST_COPIED_EVENTS,
  COPIED_COUNTERS,
  COPIED_FLOWS,
  COPIED_SAMPLES,
  COPIED_ALLOCATIONS,
  COPIED_TABLE_COUNT
} CopiedTableId;

// The letters of CopiedTable.types.
enum {
  COPY_ID = '#',        // the row's own id. A table without one gets its row numbers there
  COPY_INTEGER = 'i',   // Nullable(Int64)
  COPY_TEXT = 't',      // Nullable(String)
  COPY_NUMBER = 'n',    // Float64, and then Nullable(Int64) for an integer
  COPY_METRIC = 'm',    // its name instead of its id
  COPY_FUNCTION = 'f',  // its key instead of its id
  COPY_FRAME = 'r',
  COPY_STACK = 's',
};

typedef struct {
  const char *name;
  const char *types;     // a letter for each column
  const char *columns;   // in the trace's own SQL
  StoredTableId stored;  // of one that is read back; `columns` are its first ones
} CopiedTable;

extern const CopiedTable COPIED_TABLES[COPIED_TABLE_COUNT];

// The column `kind` of stored_totals.
typedef enum { TOTAL_OF_SAMPLES, TOTAL_OF_SLICES, TOTAL_OF_OVERFLOW, TOTAL_AT_PEAK } TotalKind;

#endif
