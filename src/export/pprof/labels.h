// Turns the JSON labels of stored samples into Label messages: the inverse of
// src/formats/pprof/labels.h. The owner sets the first two members, which are borrowed, zeroes the
// rest, and calls label_writer_free.
#ifndef TRACED_EXPORT_PPROF_LABELS_H
#define TRACED_EXPORT_PPROF_LABELS_H

#include "export/pprof/encoder.h"
#include "store/tracefile/trace.h"

typedef struct {
  Trace *trace;
  Encoder *encoder;
  Buffer json;
  Interner keys;
  Buffer members;  // in the order of `keys`
  Buffer key;
  Buffer scratch;
} LabelWriter;

// Appends the labels with this id, if it is not 0, to the Sample that is being encoded.
bool label_writer_add(LabelWriter *writer, DetailsId id);

void label_writer_free(LabelWriter *writer);

#endif
