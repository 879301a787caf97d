// What each kind of Chrome event means to the builder.
// The owner sets up the first four members, zeroes the rest, and calls chrome_events_free.
#ifndef TRACED_FORMATS_CHROME_EVENTS_H
#define TRACED_FORMATS_CHROME_EVENTS_H

#include "formats/chrome/patterns.h"
#include "formats/chrome/samples.h"

typedef struct {
  const Reading *reading;
  Builder *builder;
  ChromeSamples *samples;
  ChromePatterns patterns;

  // The last event's thread, and its pid and tid as written.
  ThreadId thread;
  TrackId thread_track;
  Buffer pid;
  Buffer tid;

  // Room for strings with escapes, and for joining them.
  Buffer name;
  Buffer category;
  Buffer text;
  Buffer joined;
} ChromeEvents;

// `fields` has FIELD_PH. An event that makes no sense becomes a warning, not a failure.
bool chrome_add_event(ChromeEvents *events, const ChromeFields *fields, int64_t offset,
                      Error *error);

// A quicker way, for the event that `input` starts with, which it then consumes. False, having done
// nothing, unless that is much like an earlier one. The caller checks for failure.
bool chrome_add_familiar_event(ChromeEvents *events, Window *input, Error *error);

// As chrome_add_event, for an element of the document's "samples", which has no phase.
bool chrome_add_sample(ChromeEvents *events, const ChromeFields *fields, int64_t offset,
                       Error *error);

// A strict JSON value that is about the whole trace.
bool chrome_add_metadata(ChromeEvents *events, Text key, Text value);

// Fails if memory ran out for any string so far.
bool chrome_events_check(const ChromeEvents *events, Error *error);

void chrome_events_free(ChromeEvents *events);

#endif
