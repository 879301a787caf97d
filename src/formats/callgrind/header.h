// Reads the "key: value" lines that begin and end each part of a callgrind file. The owner starts
// with callgrind_header, and calls callgrind_header_free.
#ifndef TRACED_FORMATS_CALLGRIND_HEADER_H
#define TRACED_FORMATS_CALLGRIND_HEADER_H

#include "formats/callgrind/cost_line.h"
#include "formats/reader.h"

typedef enum { BY_OTHER, BY_CALLGRIND, BY_CACHEGRIND, BY_XDEBUG } CallgrindProducer;

typedef struct {
  MetricId metric;
  int64_t factor;  // from the file's unit to the metric's
} CallgrindEvent;

typedef struct {
  const Reading *reading;
  CallgrindProducer producer;
  bool is_part_open;  // the producer has yet to write the line that ends the part

  // The events of all parts.
  Interner event_names;
  Buffer event_units;  // an id array, by id in `event_names`
  size_t event_count;  // those with costs, which an `event:` line alone does not give
  uint32_t name_ids[MAX_CALLGRIND_EVENTS];

  // Of the current part.
  CostLayout layout;
  uint8_t events[MAX_CALLGRIND_EVENTS];  // the event of each column of costs
  int64_t sums[MAX_CALLGRIND_EVENTS];    // by column: the self costs, which the body's reader adds

  int64_t part_count;
  Interner stored_keys;  // metadata has the first value of each key
} CallgrindHeader;

static inline CallgrindHeader callgrind_header(const Reading *reading) {
  return (CallgrindHeader){reading, .layout = {.position_count = 1}};
}

// Whether a file may start with this line.
bool callgrind_is_header_line(Text line);

// Returns false if the line is not of the form "key: value", or its value is malformed.
bool callgrind_header_read(CallgrindHeader *header, Text line, int64_t offset);

// Adds the metric for an event, whose number is below `event_count`.
CallgrindEvent callgrind_header_add_metric(const CallgrindHeader *header, size_t event);

void callgrind_header_free(CallgrindHeader *header);

#endif
