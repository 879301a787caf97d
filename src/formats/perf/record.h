// Collects the lines of one `perf script` record, and turns them into samples. One PerfRecord is
// reused for all the records of a file.
// Zero it and set `reading` and `events.reading`, which it borrows. The owner calls
// perf_record_free.
#ifndef TRACED_FORMATS_PERF_RECORD_H
#define TRACED_FORMATS_PERF_RECORD_H

#include "base/id_cache.h"
#include "formats/perf/events.h"
#include "formats/perf/frame.h"
#include "formats/perf/heading.h"
#include "formats/perf/mappings.h"

typedef struct {
  const Reading *reading;
  bool is_open;      // clearing this drops the record
  bool saw_objects;  // some frame so far has named its object

  Sample sample;
  uint32_t event;  // an id in `events.names`
  int64_t pid;     // or else the tid
  Value cpu;
  Value period;
  Buffer rest;    // a copy of PerfHeading.rest
  Buffer frames;  // FrameId, leaf first

  // State that is kept from one record to the next.
  PerfEvents events;
  PerfMappings mappings;
  IdCache frame_ids;
  Buffer scratch;
} PerfRecord;

// Starts a record. The previous one must have been closed.
void perf_record_open(PerfRecord *record, const PerfHeading *heading);

// Adds a frame of the call graph.
void perf_record_add_frame(PerfRecord *record, const PerfFrame *frame);

// Reads a `PERF_RECORD_` line. Returns false if it is of a kind that is not read.
bool perf_record_read_side_band(PerfRecord *record, Text line);

// Sets the source location of the frame that was added last.
void perf_record_set_source_line(PerfRecord *record, Text file, int64_t line);

// Passes the record's samples to the builder. Does nothing if no record is open.
void perf_record_close(PerfRecord *record);

void perf_record_free(PerfRecord *record);

#endif
