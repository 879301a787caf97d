// Collects the samples of a Chrome trace: V8's profiles, and legacy samples that refer to
// "stackFrames". The owner calls chrome_samples_open, does not move the struct afterwards, and
// calls chrome_samples_free.
#ifndef TRACED_FORMATS_CHROME_SAMPLES_H
#define TRACED_FORMATS_CHROME_SAMPLES_H

#include "formats/v8/profiles.h"

typedef struct {
  const Reading *reading;
  V8Profiles profiles;
  Interner profile_keys;
  Buffer profile_of_key;  // V8ProfileId

  V8ProfileId stack_frames;  // a profile that holds only the nodes of "stackFrames"
  Interner frame_names;      // the ids in "stackFrames" that are not numbers
  Spool legacy;
  Buffer name;
  Buffer category;
  Buffer scratch;
} ChromeSamples;

typedef struct {
  ThreadId thread;  // 0 if the sample has no pid; its thread is then found by `tid`
  int64_t tid;
  int64_t ts;
  int64_t offset;
  Text frame;   // JSON
  Text weight;  // JSON, or NO_TEXT
} LegacySample;

void chrome_samples_open(ChromeSamples *samples, const Reading *reading);

// These take the events Profile, ProfileChunk and CpuProfile. A chunk belongs to the Profile with
// the same process and `id`. chrome_add_whole_profile is false if the event holds no profile.
void chrome_start_profile(ChromeSamples *samples, ThreadId thread, Text id, const Event *event);
void chrome_add_chunk(ChromeSamples *samples, ThreadId thread, Text id, const Event *event);
bool chrome_add_whole_profile(ChromeSamples *samples, ThreadId thread, const Event *event);

void chrome_add_legacy_sample(ChromeSamples *samples, const LegacySample *sample);
void chrome_read_stack_frames(ChromeSamples *samples, JsonReader *json);

// Hands all samples to the builder. Call it after the last event.
bool chrome_samples_finish(ChromeSamples *samples);

void chrome_samples_free(ChromeSamples *samples);

#endif
