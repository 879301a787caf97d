#include "builder/topology.h"

// Finds `key`, or appends `item` to `items` under the key's new id.
static uint32_t find_or_add(Interner *keys, Text key, Buffer *items, Text item, Error *error) {
  uint32_t known = interner_count(keys);
  uint32_t id = error_occurred(error) ? 0 : interner_add(keys, key, error);
  return id <= known || buffer_add(items, item) ? id : FAIL_MEMORY(error);
}

static ProcessOrThread *entry_at(const Topology *topology, bool is_thread, uint32_t id) {
  return is_thread ? topology_thread_at(topology, id) : topology_process_at(topology, id);
}

// `earlier` is the entry whose pid or tid this one reuses, or 0.
static uint32_t find_entry(Topology *topology, ProcessOrThread entry, uint32_t earlier,
                           Error *error) {
  const int64_t key[] = {entry.has_id, entry.number, entry.text, entry.process, earlier};
  return find_or_add(entry.process ? &topology->thread_keys : &topology->process_keys, KEY_OF(key),
                     entry.process ? &topology->threads : &topology->processes, KEY_OF(entry),
                     error);
}

// Finds or adds a thread of `process`, or a process if that is 0.
static uint32_t find_process_or_thread(Topology *topology, ProcessId process, Value id,
                                       Error *error) {
  ProcessOrThread entry = {.has_id = id.type != VALUE_NULL, .process = process};
  if (id.type == VALUE_TEXT) {
    entry.name = entry.text = dictionary_string(topology->dictionary, id.text, error);
  } else {
    entry.number = id.integer;
  }
  uint32_t first = find_entry(topology, entry, 0, error);
  uint32_t latest = first ? entry_at(topology, process != 0, first)->latest : 0;
  return latest ? latest : first;
}

static uint32_t reuse_id(Topology *topology, bool is_thread, uint32_t earlier, Error *error) {
  if (!earlier) return 0;
  const ProcessOrThread *old = entry_at(topology, is_thread, earlier);
  ProcessOrThread entry = {old->has_id, old->number, old->text, old->process, .name = old->text};
  uint32_t first = find_entry(topology, entry, 0, error);
  uint32_t added = find_entry(topology, entry, earlier, error);
  if (added) entry_at(topology, is_thread, first)->latest = added;
  return added;
}

ProcessId topology_reuse_pid(Topology *topology, ProcessId earlier, Error *error) {
  return reuse_id(topology, false, earlier, error);
}

ThreadId topology_reuse_tid(Topology *topology, ThreadId earlier, Error *error) {
  return reuse_id(topology, true, earlier, error);
}

ProcessId topology_process(Topology *topology, Value pid, Error *error) {
  return find_process_or_thread(topology, 0, pid, error);
}

ThreadId topology_thread(Topology *topology, ProcessId process, Value tid, Error *error) {
  return process ? find_process_or_thread(topology, process, tid, error) : 0;
}

static TrackId find_track(Topology *topology, Track track, Error *error) {
  const uint32_t key[] = {track.kind, track.name, track.process, track.thread};
  return find_or_add(&topology->track_keys, KEY_OF(key), &topology->tracks, KEY_OF(track), error);
}

TrackId topology_thread_track(Topology *topology, ThreadId thread, Error *error) {
  if (!thread) return 0;
  ProcessId process = topology_thread_at(topology, thread)->process;
  return find_track(topology, (Track){TRACK_THREAD, .process = process, .thread = thread}, error);
}

TrackId topology_side_track(Topology *topology, ThreadId thread, StringId name, Error *error) {
  if (!thread) return 0;
  ProcessId process = topology_thread_at(topology, thread)->process;
  return find_track(topology, (Track){TRACK_ASYNC, name, .process = process, .thread = thread},
                    error);
}

TrackId topology_track(Topology *topology, TrackKind kind, ProcessId process, StringId name,
                       Error *error) {
  return find_track(topology, (Track){kind, .name = name, .process = process}, error);
}

TrackId topology_keyed_track(Topology *topology, Track track, uint64_t key, Error *error) {
  const uint64_t words[] = {track.kind, track.name, track.process, track.thread, key};
  return find_or_add(&topology->track_keys, KEY_OF(words), &topology->tracks, KEY_OF(track), error);
}

TrackId topology_lane(Topology *topology, TrackId track, uint32_t lane, Error *error) {
  if (!track || !lane) return track;
  const Track *from = topology_track_at(topology, track);
  Track added = {from->kind, from->name, from->process, from->thread,
                 .overflow_of = from->overflow_of ? from->overflow_of : track};
  const uint32_t key[] = {track, lane};
  return find_or_add(&topology->track_keys, KEY_OF(key), &topology->tracks, KEY_OF(added), error);
}

static Value pid_or_tid(const Topology *topology, const ProcessOrThread *entry) {
  if (!entry->has_id) return NULL_VALUE;
  return entry->text ? dictionary_value(topology->dictionary, entry->text)
                     : integer_value(entry->number);
}

static bool write_process(const Topology *topology, ProcessId id, TraceWriter *writer,
                          Error *error) {
  const ProcessOrThread *process = topology_process_at(topology, id);
  StoredRow row = STORED_ROW(processes, .id = id_value(id), .pid = pid_or_tid(topology, process),
                             .name = dictionary_value(topology->dictionary, process->name),
                             .source_id = id_value(ONLY_SOURCE),
                             .labels = dictionary_value(topology->dictionary, process->labels),
                             .sort_index = process->sort_index);
  return trace_writer_insert(writer, row, error);
}

static bool write_thread(const Topology *topology, ThreadId id, TraceWriter *writer, Error *error) {
  const ProcessOrThread *thread = topology_thread_at(topology, id);
  StoredRow row =
      STORED_ROW(threads, .id = id_value(id), .tid = pid_or_tid(topology, thread),
                 .name = dictionary_value(topology->dictionary, thread->name),
                 .process_id = id_value(thread->process), .sort_index = thread->sort_index);
  return trace_writer_insert(writer, row, error);
}

static bool write_track(const Topology *topology, TrackId id, TraceWriter *writer, Error *error) {
  static const char *const KIND_NAMES[] = {[TRACK_THREAD] = "thread",
                                           [TRACK_ASYNC] = "async",
                                           [TRACK_COUNTER] = "counter",
                                           [TRACK_PROCESS] = "process",
                                           [TRACK_GLOBAL] = "global"};
  const Track *track = topology_track_at(topology, id);
  StringId name =
      track->kind == TRACK_THREAD ? topology_thread_at(topology, track->thread)->name : track->name;
  StoredRow row = STORED_ROW(
      tracks, .id = id_value(id), .kind = string_value(KIND_NAMES[track->kind]),
      .name = dictionary_value(topology->dictionary, name), .thread_id = id_value(track->thread),
      .process_id = id_value(track->process), .overflow_of = id_value(track->overflow_of),
      .event_count = integer_value(track->event_count),
      .max_depth = integer_value(track->max_depth), .source_id = id_value(ONLY_SOURCE));
  return trace_writer_insert(writer, row, error);
}

bool topology_write(const Topology *topology, TraceWriter *writer, Error *error) {
  for (ProcessId id = 1; id <= BUFFER_COUNT(ProcessOrThread, &topology->processes); id++) {
    if (!write_process(topology, id, writer, error)) return false;
  }
  for (ThreadId id = 1; id <= BUFFER_COUNT(ProcessOrThread, &topology->threads); id++) {
    if (!write_thread(topology, id, writer, error)) return false;
  }
  for (TrackId id = 1; id <= BUFFER_COUNT(Track, &topology->tracks); id++) {
    if (!write_track(topology, id, writer, error)) return false;
  }
  return true;
}

void topology_free(Topology *topology) {
  interner_free(&topology->process_keys);
  interner_free(&topology->thread_keys);
  interner_free(&topology->track_keys);
  BUFFERS_FREE(&topology->processes, &topology->threads, &topology->tracks);
}
