// Finds where a JSON profile starts. A profiler that writes to standard output does so after the
// program's own output, which is a mix of plain lines and the JSON objects of structured loggers.
#ifndef TRACED_FORMATS_PREAMBLE_H
#define TRACED_FORMATS_PREAMBLE_H

#include "formats/head.h"

typedef enum {
  PREAMBLE_BEFORE_PROFILE,  // a recognised object, or an array of Chrome events
  PREAMBLE_BEFORE_JSON,     // what may be a damaged Chrome trace, or one with long metadata
  PREAMBLE_UNFINISHED,      // nothing so far; the search can go on from there
} PreambleEnd;

typedef struct {
  size_t size;
  PreambleEnd end;
} Preamble;

// Measures the output at the start of `head`. `is_profile` judges a head that starts at an object.
Preamble preamble_measure(const Head *head, bool (*is_profile)(const Head *head));

// Whether the first line could be a JSON log record, and more text follows it.
bool starts_with_json_line(Text text);

// Returns `text` without the white space and byte-order marks at its start.
Text skip_space_and_marks(Text text);

#endif
