// Stores the labels of a pprof sample as a JSON object. A repeated key gets an array:
//
//     {"route": "/a", "user": ["x", "y"], "size": 64, "size_unit": "bytes"}
//
// Zero a PprofLabels and set `file`, which it borrows. The owner calls pprof_labels_free.
#ifndef TRACED_FORMATS_PPROF_LABELS_H
#define TRACED_FORMATS_PPROF_LABELS_H

#include "formats/pprof/file.h"

typedef struct {
  PprofFile *file;
  Buffer members;
  Buffer json;
} PprofLabels;

// `fields` is the sample's encoded label fields, including their tags. Returns 0 if no label is
// usable, and on failure.
DetailsId pprof_labels_store(PprofLabels *labels, Text fields);

void pprof_labels_free(PprofLabels *labels);

#endif
