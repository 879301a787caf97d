#include "formats/perfetto/tracks.h"

enum {
  DESCRIPTOR_UUID = 1,
  DESCRIPTOR_NAME = 2,
  DESCRIPTOR_PROCESS = 3,
  DESCRIPTOR_PARENT = 5,
  DESCRIPTOR_CHROME_PROCESS = 6,
  DESCRIPTOR_CHROME_THREAD = 7,
  DESCRIPTOR_COUNTER = 8,
  DESCRIPTOR_STATIC_NAME = 10,
  DESCRIPTOR_RANK = 12,
  DESCRIPTOR_ATRACE_NAME = 13,
  DESCRIPTOR_MERGING = 15,
  DESCRIPTOR_FIELD_COUNT,
};
enum { MERGING_NONE = 2 };
enum { COUNTER_TYPE = 1, COUNTER_MULTIPLIER = 4, COUNTER_IS_INCREMENTAL = 5, COUNTER_FIELD_COUNT };
enum { COUNTS_THREAD_TIME = 1, COUNTS_INSTRUCTIONS = 2 };

// Also ends a cycle of parents.
enum { MAX_ANCESTORS = 64 };

static Topology *topology_of(const PerfettoTracks *tracks) {
  return builder_topology(tracks->file->reading.builder);
}

static DescriptorId find_descriptor(PerfettoTracks *tracks, Text key) {
  return perfetto_find_item(tracks->file, &tracks->keys, key, &tracks->descriptors,
                            sizeof(Descriptor));
}

DescriptorId perfetto_descriptor(PerfettoTracks *tracks, uint64_t uuid) {
  DescriptorId id = find_descriptor(tracks, KEY_OF(uuid));
  if (id) perfetto_descriptor_at(tracks, id)->uuid = uuid;
  if (id && !uuid) perfetto_descriptor_at(tracks, id)->is_placed = true;
  return id;
}

static void set_root(PerfettoTracks *tracks, Descriptor *root, ProcessId process, ThreadId thread) {
  root->is_root = root->is_placed = true;
  root->process = thread ? topology_thread_at(topology_of(tracks), thread)->process : process;
  root->thread = thread;
}

DescriptorId perfetto_thread_descriptor(PerfettoTracks *tracks, ThreadId thread) {
  DescriptorId id = thread ? find_descriptor(tracks, KEY_OF(thread)) : 0;  // shorter than a uuid
  if (id) set_root(tracks, perfetto_descriptor_at(tracks, id), 0, thread);
  return id;
}

static void describe_counter(PerfettoTracks *tracks, Descriptor *descriptor, Text counter) {
  uint64_t fields[COUNTER_FIELD_COUNT];
  protobuf_integers(counter, fields, COUNT_OF(fields));
  descriptor->multiplier = max_int64((int64_t)fields[COUNTER_MULTIPLIER], 1);
  descriptor->is_incremental = fields[COUNTER_IS_INCREMENTAL];
  descriptor->is_thread_time = fields[COUNTER_TYPE] == COUNTS_THREAD_TIME;
  if (descriptor->name) return;
  if (descriptor->is_thread_time) {
    descriptor->name = perfetto_string(tracks->file, TEXT("thread_time"));
  } else if (fields[COUNTER_TYPE] == COUNTS_INSTRUCTIONS) {
    descriptor->name = perfetto_string(tracks->file, TEXT("thread_instruction_count"));
  }
}

ThreadId perfetto_describe_track(PerfettoTracks *tracks, Text message) {
  uint64_t integers[DESCRIPTOR_FIELD_COUNT] = {0};
  Text parts[DESCRIPTOR_FIELD_COUNT] = {0};
  for (ProtobufField field; protobuf_next_field_inline(&message, &field);) {
    bool is_name = field.number == DESCRIPTOR_STATIC_NAME || field.number == DESCRIPTOR_ATRACE_NAME;
    if (field.number >= DESCRIPTOR_FIELD_COUNT) continue;
    if (field.type == WIRE_VARINT) integers[field.number] = field.integer;
    if (field.type == WIRE_BYTES) parts[is_name ? DESCRIPTOR_NAME : field.number] = field.bytes;
  }
  if (message.size) {
    perfetto_warn(tracks->file, WARNING_BAD_RECORD);
    return 0;
  }
  uint64_t uuid = integers[DESCRIPTOR_UUID];
  ProcessId process = 0;
  ThreadId thread = 0;
  if (parts[DESCRIPTOR_PROCESS].data) {
    uint64_t own_uuid = parts[DESCRIPTOR_THREAD].data ? 0 : uuid;
    process = perfetto_describe_process(tracks->owners, own_uuid, parts[DESCRIPTOR_PROCESS],
                                        parts[DESCRIPTOR_CHROME_PROCESS]);
    perfetto_name_process(tracks->owners, process, parts[DESCRIPTOR_NAME], NAME_FROM_TYPE);
  }
  if (parts[DESCRIPTOR_THREAD].data) {
    thread = perfetto_describe_thread(tracks->owners, uuid, parts[DESCRIPTOR_THREAD],
                                      parts[DESCRIPTOR_CHROME_THREAD]);
    perfetto_name_thread(tracks->owners, thread, parts[DESCRIPTOR_NAME], NAME_FROM_TYPE);
  }
  if (integers[DESCRIPTOR_RANK] && (process || thread)) {
    ProcessOrThread *owner = thread ? topology_thread_at(topology_of(tracks), thread)
                                    : topology_process_at(topology_of(tracks), process);
    owner->sort_index = integer_value((int32_t)integers[DESCRIPTOR_RANK]);
  }

  uint64_t parent_uuid = integers[DESCRIPTOR_PARENT];
  DescriptorId parent = parent_uuid ? perfetto_descriptor(tracks, parent_uuid) : 0;
  DescriptorId id = perfetto_descriptor(tracks, uuid);
  if (!id || !uuid) return thread;
  Descriptor *descriptor = perfetto_descriptor_at(tracks, id);
  // As in Perfetto, only a track that is never merged by name may be renamed.
  if (parts[DESCRIPTOR_NAME].size && (!descriptor->name || descriptor->stays_apart))
    descriptor->name = perfetto_string(tracks->file, parts[DESCRIPTOR_NAME]);
  if (descriptor->is_described) return thread;  // writers repeat their descriptors
  descriptor->is_described = true;
  descriptor->parent = parent;
  descriptor->stays_apart = integers[DESCRIPTOR_MERGING] == MERGING_NONE;
  describe_counter(tracks, descriptor, parts[DESCRIPTOR_COUNTER]);
  if (process || thread) set_root(tracks, descriptor, process, thread);
  return thread;
}

bool perfetto_place_track(PerfettoTracks *tracks, DescriptorId id, bool is_final) {
  Descriptor *descriptor = perfetto_descriptor_at(tracks, id);
  const Descriptor *top = descriptor;
  for (int depth = 0; !top->is_placed && top->parent && depth < MAX_ANCESTORS; depth++) {
    top = perfetto_descriptor_at(tracks, top->parent);
  }
  if (!top->is_placed && !top->is_described && !is_final) return false;
  descriptor->process = top->process;
  descriptor->thread = top->thread;
  return descriptor->is_placed = true;
}

// Tracks do not nest in a trace, so a name includes those of the groups around it: "GPU / Queue 1".
static StringId path_of(PerfettoTracks *tracks, const Descriptor *descriptor, Text event_name) {
  StringId groups[MAX_ANCESTORS];
  size_t count = 0;
  for (const Descriptor *at = descriptor; !at->is_root && at->parent && count < MAX_ANCESTORS;) {
    at = perfetto_descriptor_at(tracks, at->parent);
    groups[count++] = at->is_root ? 0 : at->name;
  }
  Buffer *path = &tracks->path;
  path->size = 0;
  while (count--) {
    if (groups[count] && buffer_add(path, perfetto_text(tracks->file, groups[count])))
      buffer_add(path, TEXT(" / "));
  }
  Text name = descriptor->name ? perfetto_text(tracks->file, descriptor->name) : event_name;
  buffer_add(path, name.size ? name : TEXT("(unnamed)"));
  buffer_check(path, tracks->file->reading.error);
  return perfetto_string(tracks->file, buffer_text(path));
}

TrackId perfetto_slice_track(PerfettoTracks *tracks, DescriptorId id, Text event_name) {
  Descriptor *descriptor = perfetto_descriptor_at(tracks, id);
  if (descriptor->slices) return descriptor->slices;
  if (descriptor->is_root && descriptor->thread)
    return descriptor->slices = topology_thread_track(topology_of(tracks), descriptor->thread,
                                                      tracks->file->reading.error);
  Track track = {.process = descriptor->process, .thread = descriptor->thread};
  track.kind = descriptor->is_root ? TRACK_PROCESS : track.process ? TRACK_ASYNC : TRACK_GLOBAL;
  bool needs_name = descriptor->uuid && !descriptor->is_root;
  track.name = needs_name ? path_of(tracks, descriptor, event_name) : descriptor->name;
  return descriptor->slices =
             topology_keyed_track(topology_of(tracks), track, descriptor->stays_apart ? id : 0,
                                  tracks->file->reading.error);
}

TrackId perfetto_counter_track(PerfettoTracks *tracks, DescriptorId id, Text event_name) {
  Descriptor *descriptor = perfetto_descriptor_at(tracks, id);
  if (descriptor->values) return descriptor->values;
  Track track = {TRACK_COUNTER, path_of(tracks, descriptor, event_name),
                 .process = descriptor->process, .thread = descriptor->thread};
  return descriptor->values =
             topology_keyed_track(topology_of(tracks), track, id, tracks->file->reading.error);
}

void perfetto_tracks_free(PerfettoTracks *tracks) {
  interner_free(&tracks->keys);
  BUFFERS_FREE(&tracks->descriptors, &tracks->path);
}
