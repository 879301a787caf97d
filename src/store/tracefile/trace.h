// A stored trace, open for reading by one thread at a time. It owns its connection, the index of
// its blocks, and caches of decoded data. The owner calls trace_close. The file is not trusted:
// damage gives ERROR_DAMAGED_STORE.
//
// The tables of schema.h are read with SQL on `db`, the packed ones faster with packed_page.h, and
// events with event_scan.h.
#ifndef TRACED_STORE_TRACEFILE_TRACE_H
#define TRACED_STORE_TRACEFILE_TRACE_H

#include "base/files.h"
#include "base/interner.h"
#include "store/tracefile/block_index.h"
#include "store/tracefile/block_reader.h"
#include "store/tracefile/details_reader.h"
#include "store/tracefile/stack_table.h"

// What a search of the timeline has found. The sets are those of analysis/timeline/bit_set.h.
typedef struct {
  Buffer key;  // what was searched for; empty if nothing was
  Buffer slices;
  Buffer sampled_stacks;  // those whose frames match in a flame chart of samples
} SearchMatches;

static inline void search_matches_free(SearchMatches *matches) {
  BUFFERS_FREE(&matches->key, &matches->slices, &matches->sampled_stacks);
}

typedef struct {
  Path path;
  int fd;  // the same file as `db`, for flock
  sqlite3 *db;
  int format_version;  // of the file; at most TRACE_FORMAT_VERSION
  char *source_name;   // overrides the source's stored name, or NULL
  int64_t start_ts;    // both 0 if no event has a time
  int64_t end_ts;
  int64_t track_count;
  BlockIndex indexes[EVENT_KIND_COUNT];
  PackedReader *packed;
  StackTable stacks;
  Interner heaps;
  BlockReader *blocks;
  DetailsReader *details;

  // analysis/timeline fills these on first use.
  Buffer sorted_tracks;
  Interner thread_metrics;
  Buffer chart_checkpoints;
  Buffer chart_frames;
  SearchMatches searches[2];  // the last for a text, and the last for a whole name
} Trace;

// Returns whether a file that starts with `head` may be a stored trace.
bool is_trace_file(Text head);

Trace *trace_open(const char *path, Error *error);

// Locks the file against eviction until trace_release or trace_close, and marks it as recently
// used. Fails with ERROR_NOT_FOUND if it has been removed.
bool trace_hold(Trace *trace, Error *error);
void trace_release(Trace *trace);

// Returns false if the file has been removed or replaced since it was opened.
bool trace_file_is_current(const Trace *trace);

// Whether the file itself has the table. One that an earlier release wrote may lack it.
bool trace_has_table(const Trace *trace, StoredTableId table);

// Returns whether the trace has exactly one source, and that is called `name`.
bool trace_has_only_source(const Trace *trace, const char *name, Error *error);

// Makes queries see the trace's only source as `name`. The file does not change.
bool trace_rename_source(Trace *trace, const char *name, Error *error);

// Makes `db`, a further connection to the trace's file, see the trace as `trace->db` does: with its
// packed tables, and its source renamed. Close that connection before the trace.
// packed_sql.h explains `may_collate_lists`.
bool trace_prepare_connection(const Trace *trace, sqlite3 *db, bool may_collate_lists,
                              Error *error);

// Checks for damage by reading every page, block and record.
bool trace_verify(Trace *trace, Error *error);

// Returns NO_TEXT if there is no such heap.
Text trace_heap_name(const Trace *trace, int64_t id);

// Accepts NULL.
void trace_close(Trace *trace);

#endif
