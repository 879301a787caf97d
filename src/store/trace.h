// A stored trace, open for reading by one thread at a time. It owns its connection, the index of
// its blocks and caches of what it has decoded. The owner calls trace_close.
// The file is not trusted: damage gives ERROR_DAMAGED_STORE.
#ifndef TRACED_STORE_TRACE_H
#define TRACED_STORE_TRACE_H

#include "base/files.h"
#include "store/block_index.h"
#include "store/block_reader.h"
#include "store/details_reader.h"
#include "store/stack_table.h"

typedef struct {
  Path path;
  sqlite3 *db;
  int64_t start_ts;  // both 0 if nothing has a time
  int64_t end_ts;
  int64_t track_count;
  BlockIndex indexes[EVENT_KIND_COUNT];
  StackTable stacks;  // empty until stack_table_load
  Interner heaps;
  BlockReader *blocks;
  DetailsReader *details;
} Trace;

// Whether a file that starts so may be a stored trace.
bool is_trace_file(Text head);

Trace *trace_open(const char *path, Error *error);

// Reads every page, block and record.
bool trace_verify(Trace *trace, Error *error);

// NO_TEXT if there is no such heap.
Text trace_heap_name(const Trace *trace, int64_t id);

// Accepts NULL.
void trace_close(Trace *trace);

#endif
