// Collects the V8 profiles of one file, whether whole or in chunks. Samples may come before their
// nodes and times, so they are spooled until v8_profiles_finish.
// The owner calls v8_profiles_open and later v8_profiles_free. A V8Profiles points into itself, so
// it must not be moved.
#ifndef TRACED_FORMATS_V8_PROFILES_H
#define TRACED_FORMATS_V8_PROFILES_H

#include "formats/v8/nodes.h"
#include "formats/v8/timing.h"

typedef struct {
  ThreadId thread;
  int64_t offset;
  int64_t start;  // `start` and `end` may be NO_TIME
  int64_t end;
  bool has_samples;
} V8Profile;

typedef struct {
  const Reading *reading;
  V8Tree tree;
  V8NodeParser parser;
  V8Timing timing;  // each profile is a series, numbered by its id
  Buffer profiles;  // V8Profile
  Spool spool;
  Sorter *chunks;  // created when the first chunk is added
} V8Profiles;

void v8_profiles_open(V8Profiles *profiles, const Reading *reading);

// Returns 0 on failure.
V8ProfileId v8_add_profile(V8Profiles *profiles, ThreadId thread, int64_t offset);

// The pointer is valid until the next profile is added.
static inline V8Profile *v8_profile_at(const V8Profiles *profiles, V8ProfileId id) {
  return BUFFER_ITEMS(V8Profile, &profiles->profiles) + (id - 1);
}

// Reads a whole CPU or heap profile. With `is_whole_file`, its unknown members are stored as
// metadata, and the caller must add no other samples.
void v8_read_profile(V8Profiles *profiles, JsonReader *json, ThreadId thread, bool is_whole_file);

// Reads the "data" of a ProfileChunk event. A profile's chunks are joined in the order of `ts`.
void v8_read_chunk(V8Profiles *profiles, JsonReader *json, V8ProfileId profile, int64_t ts);

// Passes all samples to the builder, including those that were added directly to `timing`.
bool v8_profiles_finish(V8Profiles *profiles);

void v8_profiles_free(V8Profiles *profiles);

#endif
