// The interface of a format reader, and helpers that several readers share.
//
// A reader is two functions and a row in formats.c. NAME_recognise decides from the start of a file
// whether it has this format. NAME_read reads the input to its end and feeds the builder. Here is a
// whole reader, for a format that has one sample on each line, such as "hit main":
//
//     bool hits_recognise(const Head *head) { return text_starts_with(head->bytes, TEXT("hit ")); }
//
//     bool hits_read(const Reading *reading) {
//       MetricId metric = reading_metric(reading, "samples", "count");
//       Sample sample = {.thread = reading_only_thread(reading), .ts = NO_TIME};
//       LineReader lines = reading_lines(reading);
//       while (lines_next(&lines, reading->error)) {
//         if (!text_starts_with(lines.line, TEXT("hit "))) {
//           lines_warn(&lines, WARNING_BAD_LINE);
//           continue;
//         }
//         Frame frame = {.name = text_after(lines.line, 4)};
//         sample.stack = reading_stack(reading, 0, reading_frame(reading, &frame));
//         builder_sample(reading->builder, &sample, metric, integer_value(1), reading->error);
//       }
//       lines_free(&lines);
//       return !error_occurred(reading->error);
//     }
//
// Damaged input gives a warning, not a failure. NAME_read fails only if the input stream, the
// builder or an allocation fails. It may also fail with ERROR_BAD_INPUT if it has a more helpful
// message than the "nothing usable" of format_read.
#ifndef TRACED_FORMATS_READER_H
#define TRACED_FORMATS_READER_H

#include "base/spool.h"
#include "builder/builder.h"
#include "formats/head.h"
#include "input/json/reader.h"
#include "input/lines.h"
#include "symbols/symbols.h"

// What a reader works with. It borrows every member, and frees none.
typedef struct {
  Window *input;
  Builder *builder;
  Warnings *warnings;
  Error *error;
  Symbols *symbols;  // NULL finds none
} Reading;

// The caller frees the JsonReader, LineReader or Spool that these three functions return.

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

// The functions below that return an id return 0 on failure. The builder accepts such an id, so a
// reader only needs to check `reading->error` once, at the end.

// Demangles the frame's name, if it is a symbol of C++ or Rust.
FrameId reading_frame(const Reading *reading, const Frame *frame);

static inline StackId reading_stack(const Reading *reading, StackId parent, FrameId frame) {
  return dictionary_stack(builder_dictionary(reading->builder), parent, frame, reading->error);
}

// Finds or adds a metric. Use the units "ns", "bytes" and "count" wherever possible, and add only
// metrics that will get samples.
static inline MetricId reading_metric(const Reading *reading, const char *name, const char *unit) {
  return metrics_add(builder_metrics(reading->builder), text_of(name), text_of(unit),
                     reading->error);
}

// Returns the stack made of `count` frames, which are listed leaf first.
StackId reading_stack_from_leaf(const Reading *reading, const FrameId *frames, size_t count);

// Returns the thread to use in a format that does not record threads.
ThreadId reading_only_thread(const Reading *reading);

// Returns a placeholder for a frame that the file uses at `offset` but never defines, and warns.
FrameId reading_missing_frame(const Reading *reading, int64_t offset);

// Stores a strict JSON value as metadata of the file. A number or string is stored as such, and
// anything else as JSON text.
bool reading_json_metadata(const Reading *reading, Text key, Text value);

// Consumes the value of the member that `json` is at, and stores it as metadata under its key.
void reading_take_metadata(const Reading *reading, JsonReader *json);

#endif
