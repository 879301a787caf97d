// Takes one chunk from the input, and sorts its records into metadata, checkpoints and events. It
// goes by the records' own sizes, since the header of a chunk that the JVM never finished is out of
// date. Events wait in a spool, so a chunk may have any size.
//
// A JfrChunk starts zeroed and may be filled again and again. Its owner calls jfr_chunk_free.
#ifndef TRACED_FORMATS_JFR_CHUNK_H
#define TRACED_FORMATS_JFR_CHUNK_H

#include "formats/jfr/cursor.h"
#include "formats/reader.h"

#define JFR_MAGIC TEXT("FLR\0")

typedef struct {
  int64_t offset;  // in the input
  size_t size;
  bool is_whole;
} JfrCheckpoint;

typedef struct {
  int64_t offset;
  int64_t start_ns;  // the Unix time at `start_ticks`
  int64_t start_ticks;
  int64_t ticks_per_second;
  bool is_whole;

  // The records below are without their size and type.
  Buffer metadata;     // the last whole one, which includes all before it; empty if there is none
  Buffer constants;    // the checkpoints, back to back; the last may be cut short
  Buffer checkpoints;  // JfrCheckpoint
  Spool events;
} JfrChunk;

// Reads the next chunk, past any damage. False at the end of the input, and on failure.
bool jfr_next_chunk(JfrChunk *chunk, const Reading *reading);

void jfr_chunk_free(JfrChunk *chunk);

// A pass over a chunk's events. Its owner calls jfr_scan_stop.
typedef struct {
  SpoolCursor runs;
  JfrCursor run;  // the events that are left of those spooled together
  int64_t run_offset;

  // The current event, valid until jfr_scan_next.
  int64_t offset;
  uint64_t type_id;
  Text fields;
} JfrScan;

JfrScan jfr_scan_start(const JfrChunk *chunk);
bool jfr_scan_next(JfrScan *scan);
void jfr_scan_stop(JfrScan *scan);

#endif
