// Translates each kind of Chrome event into calls to the builder. The owner sets the first four
// members, zeroes the rest, and calls chrome_events_free.
#ifndef TRACED_FORMATS_CHROME_EVENTS_H
#define TRACED_FORMATS_CHROME_EVENTS_H

#include "formats/chrome/correlations.h"
#include "formats/chrome/patterns.h"
#include "formats/chrome/samples.h"
#include "formats/chrome/zero_times.h"

typedef struct {
  const Reading *reading;
  Builder *builder;
  ChromeSamples *samples;
  ZeroTimes zero_times;
  ChromePatterns patterns;
  Correlations correlations;

  // The last event's thread, and its pid and tid as written.
  ThreadId thread;
  TrackId thread_track;
  Buffer pid;
  Buffer tid;

  // Scratch space for unescaped strings, and for names and keys that are made of several parts.
  Buffer name;
  Buffer category;
  Buffer text;
  Buffer joined;
} ChromeEvents;

// Adds an event, whose `fields` include FIELD_PH. An unusable event is a warning, not a failure.
bool chrome_add_event(ChromeEvents *events, const ChromeFields *fields, int64_t offset,
                      Error *error);

// The fast path: adds and consumes the event at the start of `input` if it matches a learned
// pattern. Otherwise does nothing and returns false. The caller checks `error` in both cases.
bool chrome_add_by_pattern(ChromeEvents *events, Window *input, Error *error);

// Like chrome_add_event, for an element of the document's "samples", which has no phase.
bool chrome_add_sample(ChromeEvents *events, const ChromeFields *fields, int64_t offset,
                       Error *error);

// Stores `value`, which is strict JSON, as metadata of the whole trace.
bool chrome_add_metadata(ChromeEvents *events, Text key, Text value);

// Call after the last event, to add or drop those that were held back. Also fails if memory ran out
// for any string.
bool chrome_events_finish(ChromeEvents *events, Error *error);

void chrome_events_free(ChromeEvents *events);

#endif
