#include "formats/perfetto/owners.h"

enum {
  PROCESS_PID = 1,
  PROCESS_COMMAND = 2,
  PROCESS_SORT_INDEX = 3,
  PROCESS_TYPE = 4,
  PROCESS_NAME = 6,
  PROCESS_LABEL = 8,
};
enum { CHROME_TYPE = 1, CHROME_THREAD_SORT_INDEX = 2, CHROME_PROCESS_SORT_INDEX = 3 };
enum { TREE_PROCESS = 1, TREE_THREAD = 2 };
enum { TREE_ID = 1, TREE_THREAD_NAME = 2, TREE_THREAD_PID = 3, TREE_PROCESS_COMMAND = 3 };

// Chrome may state only a type. These are the common ones, by their numbers.
static const char *const PROCESS_TYPES[] = {[1] = "Browser",
                                            [2] = "Renderer",
                                            [3] = "Utility",
                                            [4] = "Zygote",
                                            [6] = "GPU Process",
                                            [9] = "Service: network.mojom.NetworkService",
                                            [40] = "Extension Renderer"};
static const char *const THREAD_TYPES[] = {[1] = "CrProcessMain",
                                           [2] = "ChromeIOThread",
                                           [3] = "ThreadPoolBackgroundWorker",
                                           [4] = "ThreadPoolForegroundWorker",
                                           [7] = "ThreadPoolService",
                                           [8] = "Compositor",
                                           [9] = "VizCompositorThread",
                                           [10] = "CompositorTileWorker",
                                           [13] = "Chrome_ChildIOThread",
                                           [14] = "Chrome_IOThread",
                                           [15] = "CrBrowserMain",
                                           [16] = "CrRendererMain",
                                           [17] = "CrUtilityMain",
                                           [18] = "CrGpuMain"};

typedef struct {
  NameSource source;  // these two say how it came by its name
  int64_t ts;
  bool has_track;
} OwnerState;

static Topology *topology_of(const PerfettoOwners *owners) {
  return builder_topology(owners->file->reading.builder);
}

static ProcessId find_process(const PerfettoOwners *owners, int64_t pid) {
  return topology_process(topology_of(owners), integer_value(pid), owners->file->reading.error);
}

ThreadId perfetto_thread(PerfettoOwners *owners, int64_t pid, int64_t tid) {
  return topology_thread(topology_of(owners), find_process(owners, pid), integer_value(tid),
                         owners->file->reading.error);
}

static OwnerState *state_of(const PerfettoOwners *owners, Buffer *states, uint32_t id) {
  if (!id) return NULL;
  if (buffer_zero_extend(states, id * sizeof(OwnerState)))
    return BUFFER_ITEMS(OwnerState, states) + (id - 1);
  buffer_check(states, owners->file->reading.error);
  return NULL;
}

// Gives the process or thread a track. Returns whether it had one already.
static bool claim(const PerfettoOwners *owners, Buffer *states, uint32_t id) {
  OwnerState *state = state_of(owners, states, id);
  bool had_track = state && state->has_track;
  if (state) state->has_track = true;
  return had_track;
}

// The owner is 0 for a new key. Returns NULL on failure.
static uint32_t *track_owner(PerfettoOwners *owners, Text key) {
  uint32_t id = perfetto_find_item(owners->file, &owners->track_keys, key, &owners->track_owners,
                                   sizeof(uint32_t));
  return id ? BUFFER_ITEMS(uint32_t, &owners->track_owners) + (id - 1) : NULL;
}

static ProcessId process_of_track(PerfettoOwners *owners, uint64_t uuid, int64_t pid) {
  if (!uuid) return find_process(owners, pid);
  const uint64_t key[] = {uuid, (uint64_t)pid};
  ProcessId *process = track_owner(owners, KEY_OF(key));
  if (!process || *process) return process ? *process : 0;
  *process = find_process(owners, pid);
  while (claim(owners, &owners->process_states, *process))
    *process = topology_reuse_pid(topology_of(owners), *process, owners->file->reading.error);
  return *process;
}

static ThreadId thread_of_track(PerfettoOwners *owners, uint64_t uuid, int64_t pid, int64_t tid) {
  if (!uuid) return perfetto_thread(owners, pid, tid);
  const uint64_t key[] = {uuid, (uint64_t)pid, (uint64_t)tid};
  ThreadId *thread = track_owner(owners, KEY_OF(key));
  if (!thread || *thread) return thread ? *thread : 0;
  *thread = perfetto_thread(owners, pid, tid);
  while (claim(owners, &owners->thread_states, *thread))
    *thread = topology_reuse_tid(topology_of(owners), *thread, owners->file->reading.error);
  return *thread;
}

static bool takes_name(const PerfettoOwners *owners, Buffer *states, uint32_t id, Text name,
                       NameSource source) {
  OwnerState *last = name.size ? state_of(owners, states, id) : NULL;
  if (!last || source < last->source || (source == last->source && owners->now < last->ts))
    return false;
  last->source = source;
  last->ts = owners->now;
  return true;
}

void perfetto_name_process(PerfettoOwners *owners, ProcessId process, Text name,
                           NameSource source) {
  if (takes_name(owners, &owners->process_states, process, name, source))
    topology_process_at(topology_of(owners), process)->name = perfetto_string(owners->file, name);
}

void perfetto_name_thread(PerfettoOwners *owners, ThreadId thread, Text name, NameSource source) {
  if (takes_name(owners, &owners->thread_states, thread, name, source))
    topology_thread_at(topology_of(owners), thread)->name = perfetto_string(owners->file, name);
}

static Text type_name(const char *const *names, size_t count, uint64_t type) {
  return type < count ? text_of(names[type]) : NO_TEXT;
}

static Text first_bytes(Text message, uint32_t number) {
  Text bytes = NO_TEXT;
  protobuf_next_bytes(&message, number, &bytes);
  return bytes;
}

static void read_sort_index(ProcessOrThread *owner, Text message, uint32_t number) {
  ProtobufField field;
  if (protobuf_find(message, number, WIRE_VARINT, &field))
    owner->sort_index = integer_value((int32_t)field.integer);
}

static void read_labels(PerfettoOwners *owners, ProcessOrThread *process, Text descriptor) {
  Buffer *labels = &owners->text;
  labels->size = 0;
  for (Text label; protobuf_next_bytes(&descriptor, PROCESS_LABEL, &label);) {
    if (labels->size) buffer_add_char(labels, ',');
    buffer_add(labels, label);
  }
  if (buffer_check(labels, owners->file->reading.error) && labels->size)
    process->labels = perfetto_string(owners->file, buffer_text(labels));
}

ProcessId perfetto_describe_process(PerfettoOwners *owners, uint64_t uuid, Text descriptor,
                                    Text chrome) {
  ProtobufField pid;
  if (!protobuf_find(descriptor, PROCESS_PID, WIRE_VARINT, &pid)) {
    perfetto_warn(owners->file, WARNING_BAD_RECORD);
    return 0;
  }
  ProcessId id = process_of_track(owners, uuid, (int32_t)pid.integer);
  if (!id) return 0;
  uint64_t type = chrome.data ? protobuf_integer(chrome, CHROME_TYPE)
                              : protobuf_integer(descriptor, PROCESS_TYPE);
  perfetto_name_process(owners, id, protobuf_bytes(descriptor, PROCESS_NAME),
                        type ? NAME_WITH_TYPE : NAME_FROM_PROGRAM);
  perfetto_name_process(owners, id, type_name(PROCESS_TYPES, COUNT_OF(PROCESS_TYPES), type),
                        NAME_FROM_TYPE);
  perfetto_name_process(owners, id, first_bytes(descriptor, PROCESS_COMMAND), NAME_FROM_COMMAND);
  ProcessOrThread *process = topology_process_at(topology_of(owners), id);
  read_sort_index(process, descriptor, PROCESS_SORT_INDEX);
  read_sort_index(process, chrome, CHROME_PROCESS_SORT_INDEX);
  read_labels(owners, process, descriptor);
  return id;
}

ThreadId perfetto_describe_thread(PerfettoOwners *owners, uint64_t uuid, Text descriptor,
                                  Text chrome) {
  ProtobufField tid;
  if (!protobuf_find(descriptor, THREAD_TID, WIRE_VARINT, &tid)) {
    perfetto_warn(owners->file, WARNING_BAD_RECORD);
    return 0;
  }
  int32_t pid = (int32_t)protobuf_integer(descriptor, THREAD_PID);
  ThreadId id = thread_of_track(owners, uuid, pid, (int64_t)tid.integer);
  if (!id) return 0;
  uint64_t type = protobuf_integer(chrome, CHROME_TYPE);
  perfetto_name_thread(owners, id, protobuf_bytes(descriptor, THREAD_NAME), NAME_FROM_PROGRAM);
  perfetto_name_thread(owners, id, type_name(THREAD_TYPES, COUNT_OF(THREAD_TYPES), type),
                       NAME_FROM_TYPE);
  ProcessOrThread *thread = topology_thread_at(topology_of(owners), id);
  read_sort_index(thread, descriptor, THREAD_SORT_INDEX);
  read_sort_index(thread, chrome, CHROME_THREAD_SORT_INDEX);
  return id;
}

void perfetto_read_process_tree(PerfettoOwners *owners, Text tree) {
  for (Text rest = tree, entry; protobuf_next_bytes(&rest, TREE_PROCESS, &entry);) {
    ProcessId process = find_process(owners, (int32_t)protobuf_integer(entry, TREE_ID));
    perfetto_name_process(owners, process, first_bytes(entry, TREE_PROCESS_COMMAND),
                          NAME_FROM_SYSTEM);
  }
  for (Text rest = tree, entry; protobuf_next_bytes(&rest, TREE_THREAD, &entry);) {
    ThreadId thread = perfetto_thread(owners, (int32_t)protobuf_integer(entry, TREE_THREAD_PID),
                                      (int32_t)protobuf_integer(entry, TREE_ID));
    perfetto_name_thread(owners, thread, protobuf_bytes(entry, TREE_THREAD_NAME), NAME_FROM_SYSTEM);
  }
}

void perfetto_owners_free(PerfettoOwners *owners) {
  interner_free(&owners->track_keys);
  BUFFERS_FREE(&owners->process_states, &owners->thread_states, &owners->track_owners,
               &owners->text);
}
