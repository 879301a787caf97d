// The processes, threads and tracks of a trace being built. Each is created on its first lookup. A
// Topology starts zeroed except for `dictionary`, and its owner calls topology_free. Functions that
// return an id return 0 on failure, and also when passed the 0 of an earlier failure.
#ifndef TRACED_BUILDER_TOPOLOGY_H
#define TRACED_BUILDER_TOPOLOGY_H

#include "builder/dictionary.h"
#include "store/tracefile/trace_writer.h"

// A builder writes a single source. Only a merge has several.
enum { ONLY_SOURCE = 1 };

typedef enum { TRACK_THREAD, TRACK_ASYNC, TRACK_COUNTER, TRACK_PROCESS, TRACK_GLOBAL } TrackKind;

// A process or a thread.
typedef struct {
  bool has_id;
  int64_t number;     // its pid or tid, unless that is text
  StringId text;      // its pid or tid if that is text, else 0
  ProcessId process;  // of a thread
  StringId name;
  StringId labels;  // of a process
  Value sort_index;
  uint32_t latest;  // in the first of several with one pid or tid: the id of the last
} ProcessOrThread;

typedef struct {
  TrackKind kind;
  StringId name;
  ProcessId process;
  ThreadId thread;
  TrackId overflow_of;
  uint32_t max_depth;
  int64_t event_count;
} Track;

typedef struct {
  Dictionary *dictionary;
  Interner process_keys;
  Interner thread_keys;
  Interner track_keys;
  Buffer processes;  // ProcessOrThread
  Buffer threads;    // ProcessOrThread
  Buffer tracks;     // Track
} Topology;

// A pid or tid is an integer, text, or NULL_VALUE if the format has none.
ProcessId topology_process(Topology *topology, Value pid, Error *error);
ThreadId topology_thread(Topology *topology, ProcessId process, Value tid, Error *error);

// These add a process or thread with the pid or tid of `earlier`. Lookups then find the new one.
ProcessId topology_reuse_pid(Topology *topology, ProcessId earlier, Error *error);
ThreadId topology_reuse_tid(Topology *topology, ThreadId earlier, Error *error);

TrackId topology_thread_track(Topology *topology, ThreadId thread, Error *error);

// A thread's track for slices that are not its call stack, such as markers. They do not count
// towards the metric `duration`.
TrackId topology_side_track(Topology *topology, ThreadId thread, StringId name, Error *error);

// Any other kind of track. A global one has no process.
TrackId topology_track(Topology *topology, TrackKind kind, ProcessId process, StringId name,
                       Error *error);

// A track that differs from others of the same kind, name and owner by `key`.
TrackId topology_keyed_track(Topology *topology, Track track, uint64_t key, Error *error);

// Returns the track of a lane. Lane 0 is `track` itself, and the others are overflow tracks for
// slices that do not fit on it.
TrackId topology_lane(Topology *topology, TrackId track, uint32_t lane, Error *error);

// These pointers are valid until another process, thread or track, respectively, is added.

static inline ProcessOrThread *topology_process_at(const Topology *topology, ProcessId id) {
  return BUFFER_ITEMS(ProcessOrThread, &topology->processes) + (id - 1);
}

static inline ProcessOrThread *topology_thread_at(const Topology *topology, ThreadId id) {
  return BUFFER_ITEMS(ProcessOrThread, &topology->threads) + (id - 1);
}

static inline Track *topology_track_at(const Topology *topology, TrackId id) {
  return BUFFER_ITEMS(Track, &topology->tracks) + (id - 1);
}

// Writes the tables processes, threads and tracks.
bool topology_write(const Topology *topology, TraceWriter *writer, Error *error);

void topology_free(Topology *topology);

#endif
