// What a format's reader gets, and what several readers share. A reader is two functions:
//
//     bool NAME_recognise(const Head *head);
//     bool NAME_read(const Reading *reading);
//
// The second reads the input to its end. Damage becomes a warning; it fails only for the builder's
// reasons, or with ERROR_BAD_INPUT if it can say better than "nothing usable" what is wrong.
#ifndef TRACED_FORMATS_READER_H
#define TRACED_FORMATS_READER_H

#include "base/spool.h"
#include "builder/builder.h"
#include "formats/head.h"
#include "input/json/reader.h"
#include "input/lines.h"

// All borrowed.
typedef struct {
  Window *input;
  Builder *builder;
  Warnings *warnings;
  Error *error;
} Reading;

// The reader frees what these give.

static inline JsonReader reading_json(const Reading *reading) {
  return (JsonReader){
      .input = reading->input, .warnings = reading->warnings, .error = reading->error};
}

static inline LineReader reading_lines(const Reading *reading) {
  return (LineReader){.input = reading->input, .warnings = reading->warnings};
}

static inline Spool reading_spool(const Reading *reading) {
  return (Spool){.directory = builder_space(reading->builder)->directory, .error = reading->error};
}

// Those that give an id give 0 on failure, and the builder takes that: check once, in the end.

static inline FrameId reading_frame(const Reading *reading, const Frame *frame) {
  return dictionary_frame(builder_dictionary(reading->builder), frame, reading->error);
}

static inline StackId reading_stack(const Reading *reading, StackId parent, FrameId frame) {
  return dictionary_stack(builder_dictionary(reading->builder), parent, frame, reading->error);
}

// Units are "ns", "bytes" and "count" wherever they can be. Ask only for metrics that get samples.
static inline MetricId reading_metric(const Reading *reading, const char *name, const char *unit) {
  return metrics_add(builder_metrics(reading->builder), text_of(name), text_of(unit),
                     reading->error);
}

// The stack of `count` frames that are listed leaf first.
StackId reading_stack_from_leaf(const Reading *reading, const FrameId *frames, size_t count);

// The one thread of a format that has none.
ThreadId reading_only_thread(const Reading *reading);

// Stands in for a frame that the file uses at `offset` and does not define, with a warning.
FrameId reading_missing_frame(const Reading *reading, int64_t offset);

// Stores a strict JSON value that is about the whole file: a number or string as itself, and
// anything else as JSON text.
bool reading_json_metadata(const Reading *reading, Text key, Text value);

// The same for the value of the member that `json` is at.
void reading_take_metadata(const Reading *reading, JsonReader *json);

#endif
