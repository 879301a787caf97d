// Stores the labels of a pprof sample as a JSON object: {"route": "/a", "size": 64, "size_unit":
// "bytes"}. A key that repeats gets an array. A PprofLabels starts zeroed but for `file`, which it
// borrows. The owner calls pprof_labels_free.
#ifndef TRACED_FORMATS_PPROF_LABELS_H
#define TRACED_FORMATS_PPROF_LABELS_H

#include "formats/pprof/file.h"

typedef struct {
  PprofFile *file;
  Buffer members;
  Buffer json;
} PprofLabels;

// `fields` is a sample's label fields, whole. 0 if none is usable, and on failure.
DetailsId pprof_labels_store(PprofLabels *labels, Text fields);

void pprof_labels_free(PprofLabels *labels);

#endif
