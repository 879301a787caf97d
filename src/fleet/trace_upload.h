// One attempt to send a trace's rows. Memory grows only with its frames and stacks. The owner sets
// the first group of members, which are borrowed, zeroes the rest, and calls trace_upload_free:
//
//     TraceUpload upload = {uploader, trace, progress};
//     if (trace_upload_prepare(&upload, error)) {
//       record.trace_key = key_for(upload.digest);
//       if (trace_upload_send(&upload, &record, error) && uploader_flush(uploader, error))
//       commit(&record);
//     }
//     trace_upload_free(&upload);
#ifndef TRACED_FLEET_TRACE_UPLOAD_H
#define TRACED_FLEET_TRACE_UPLOAD_H

#include "fleet/trace_keys.h"

typedef struct {
  Uploader *uploader;
  Trace *trace;
  Progress *progress;

  uint64_t digest;  // of its stacks, totals and time range, whichever server imported it
  TraceKeys keys;
  Interner metrics;
  Buffer total_rows;  // uint64_t, by metric
  Buffer prefix;      // the columns that start each row; empty until it is sent
  Buffer scratch;
  // What the record borrows.
  Buffer encoded_names;
  Buffer encoded_units;
  Buffer encoded_rows;
  Buffer ranks;
  Buffer format;
} TraceUpload;

// Finds `digest`.
bool trace_upload_prepare(TraceUpload *upload, Error *error);

// Gives the rows to the uploader. `record` must have its trace_key, id and has_events. This sets
// `upload`, and the members from `format` to `median_step`.
bool trace_upload_send(TraceUpload *upload, Record *record, Error *error);

void trace_upload_free(TraceUpload *upload);

#endif
