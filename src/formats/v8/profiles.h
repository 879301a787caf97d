// The V8 profiles of a file, whole or in chunks. Samples may come before their nodes and times, so
// they wait in a spool until v8_profiles_finish.
// The owner calls v8_profiles_open, does not move the result, and calls v8_profiles_free.
#ifndef TRACED_FORMATS_V8_PROFILES_H
#define TRACED_FORMATS_V8_PROFILES_H

#include "formats/v8/nodes.h"
#include "formats/v8/timing.h"

typedef struct {
  ThreadId thread;
  int64_t offset;
  int64_t start;  // either may be NO_TIME
  int64_t end;
  bool has_samples;
} V8Profile;

typedef struct {
  const Reading *reading;
  V8Tree tree;
  V8NodeParser parser;
  V8Timing timing;  // a profile's series is its id
  Buffer profiles;  // V8Profile
  Spool spool;
  Sorter *chunks;  // made for the first
} V8Profiles;

void v8_profiles_open(V8Profiles *profiles, const Reading *reading);

// 0 on failure.
V8ProfileId v8_add_profile(V8Profiles *profiles, ThreadId thread, int64_t offset);

// Valid until the next is added.
static inline V8Profile *v8_profile_at(const V8Profiles *profiles, V8ProfileId id) {
  return BUFFER_ITEMS(V8Profile, &profiles->profiles) + (id - 1);
}

// Reads a whole CPU or heap profile. If it `is_the_file`, its other members are metadata,
// and no other samples may be added.
void v8_read_profile(V8Profiles *profiles, JsonReader *json, ThreadId thread, bool is_the_file);

// Reads the "data" of a ProfileChunk event. Chunks follow each other in the order of their `ts`.
void v8_read_chunk(V8Profiles *profiles, JsonReader *json, V8ProfileId profile, int64_t ts);

// Hands the builder all samples, also those that were added to `timing` directly.
bool v8_profiles_finish(V8Profiles *profiles);

void v8_profiles_free(V8Profiles *profiles);

#endif
