// The file's track descriptors, and the tracks of the trace that they become. A descriptor exists
// from its first mention, which may come before the packet that describes it. A PerfettoTracks
// starts zeroed except for `file` and `owners`, and its owner calls perfetto_tracks_free. Functions
// that return an id return 0 on failure.
#ifndef TRACED_FORMATS_PERFETTO_TRACKS_H
#define TRACED_FORMATS_PERFETTO_TRACKS_H

#include "formats/perfetto/owners.h"

// The field of a TrackDescriptor that holds a ThreadDescriptor.
enum { DESCRIPTOR_THREAD = 4 };

typedef uint32_t DescriptorId;

typedef struct {
  uint64_t uuid;
  DescriptorId parent;
  StringId name;
  ProcessId process;  // these two are inherited once `is_placed`; a global track has neither
  ThreadId thread;
  TrackId slices;  // these two are made on first use
  TrackId values;

  int64_t multiplier;  // of a counter's values
  bool is_incremental;
  bool is_thread_time;

  bool is_described;
  bool is_root;      // it describes a process or thread itself
  bool is_placed;    // its ancestors are described too
  bool stays_apart;  // from other tracks of the same name

  // For events.c and counters.c. Once one event or value waits, all later ones do, to keep the
  // order.
  bool holds_events;
  bool holds_raw_values;
  bool is_in_state;
  uint32_t last_total;
} Descriptor;

typedef struct {
  PerfettoFile *file;
  PerfettoOwners *owners;
  Interner keys;
  Buffer descriptors;
  Buffer path;
} PerfettoTracks;

// The pointer is valid until another descriptor is added.
static inline Descriptor *perfetto_descriptor_at(const PerfettoTracks *tracks, DescriptorId id) {
  return BUFFER_ITEMS(Descriptor, &tracks->descriptors) + (id - 1);
}

// The uuid 0 is the global track that needs no description.
DescriptorId perfetto_descriptor(PerfettoTracks *tracks, uint64_t uuid);

// Stands in for a descriptor where an event names its thread in a legacy way.
DescriptorId perfetto_thread_descriptor(PerfettoTracks *tracks, ThreadId thread);

// Reads a TrackDescriptor. Returns the thread that it describes, if any.
ThreadId perfetto_describe_track(PerfettoTracks *tracks, Text message);

// Finds the descriptor's process and thread. False if that needs a description that has not come
// yet. With `is_final` none will come, and the track is global.
bool perfetto_place_track(PerfettoTracks *tracks, DescriptorId id, bool is_final);

// These take a placed descriptor. One without a name is named after the first event on it.
TrackId perfetto_slice_track(PerfettoTracks *tracks, DescriptorId id, Text event_name);
TrackId perfetto_counter_track(PerfettoTracks *tracks, DescriptorId id, Text event_name);

void perfetto_tracks_free(PerfettoTracks *tracks);

#endif
