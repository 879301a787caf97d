// Writes debug annotations as JSON. An AnnotationWriter starts zeroed except for `file`, and its
// owner calls perfetto_annotations_free.
#ifndef TRACED_FORMATS_PERFETTO_ANNOTATIONS_H
#define TRACED_FORMATS_PERFETTO_ANNOTATIONS_H

#include "base/json_writer.h"
#include "formats/perfetto/sequences.h"

typedef struct {
  PerfettoFile *file;
  Buffer open;  // the containers that are being written, innermost last
  Buffer padded;
  Buffer repaired;
  bool has_copied_json;  // whose depth adds to that of the containers; the owner resets it
} AnnotationWriter;

// Writes a DebugAnnotation as a member of the object that `json` is in.
void perfetto_write_annotation(AnnotationWriter *writer, const Sequence *sequence, Text annotation,
                               JsonWriter *json);

void perfetto_write_unsigned(JsonWriter *json, const char *key, uint64_t number);

// The value of a field of type double, from its eight bytes.
static inline double perfetto_double(const char *bytes) {
  uint64_t bits = load_le64(bytes);
  double real;
  memcpy(&real, &bits, sizeof real);
  return real;
}

void perfetto_annotations_free(AnnotationWriter *writer);

#endif
