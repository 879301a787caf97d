// Gathers the lines of one record of `perf script`, and makes samples of it.
// A PerfRecord starts zeroed but for `reading`, and its owner calls perf_record_free.
#ifndef TRACED_FORMATS_PERF_RECORD_H
#define TRACED_FORMATS_PERF_RECORD_H

#include "base/id_cache.h"
#include "formats/perf/fields.h"
#include "formats/reader.h"

typedef struct {
  const Reading *reading;
  bool is_open;      // clearing this drops the record
  bool saw_objects;  // in any frame so far

  Sample sample;
  uint32_t event;  // in `events`
  Value cpu;
  Value period;
  Buffer rest;    // of the heading
  Buffer frames;  // FrameId, leaf first

  // What records share.
  MetricId samples;
  bool has_time;
  Interner events;
  Buffer event_metrics;  // MetricId[2], by event: for its records without a period, and with one
  IdCache frame_ids;
  IdCache label_ids;
  Buffer scratch;
} PerfRecord;

// The record before must be closed.
void perf_record_open(PerfRecord *record, const PerfHeading *heading);

void perf_record_add_frame(PerfRecord *record, const PerfFrame *frame);

// Says where the last frame was executing.
void perf_record_set_source_line(PerfRecord *record, Text file, int64_t line);

// Adds its samples, if it is open.
void perf_record_close(PerfRecord *record);

void perf_record_free(PerfRecord *record);

#endif
