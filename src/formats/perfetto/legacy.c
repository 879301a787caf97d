#include "formats/perfetto/legacy.h"

#include <xxhash.h>

enum {
  LEGACY_NAME_IID = 1,
  LEGACY_PHASE = 2,
  LEGACY_DURATION = 3,
  LEGACY_THREAD_DURATION = 4,
  LEGACY_UNSCOPED_ID = 6,
  LEGACY_ID_SCOPE = 7,
  LEGACY_BIND_ID = 8,
  LEGACY_LOCAL_ID = 10,
  LEGACY_GLOBAL_ID = 11,
  LEGACY_BINDS_TO_ENCLOSING = 12,
  LEGACY_FLOW_DIRECTION = 13,
  LEGACY_INSTANT_SCOPE = 14,
  LEGACY_PID = 18,
  LEGACY_TID = 19,
  LEGACY_FIELD_COUNT,
};
enum { INSTANT_GLOBAL = 1, INSTANT_OF_PROCESS = 2 };

typedef struct {
  uint64_t fields[LEGACY_FIELD_COUNT];
  uint32_t present;  // a bit for each field
  Text id_scope;
} Legacy;

static bool has(const Legacy *legacy, int field) { return legacy->present >> field & 1; }

static bool split(Text message, Legacy *legacy) {
  *legacy = (Legacy){0};
  for (ProtobufField field; protobuf_next_field_inline(&message, &field);) {
    if (field.number == LEGACY_ID_SCOPE) legacy->id_scope = field.bytes;
    if (field.number >= LEGACY_FIELD_COUNT || field.type != WIRE_VARINT) continue;
    legacy->fields[field.number] = field.integer;
    legacy->present |= 1U << field.number;
  }
  return !message.size;
}

// False for a phase that is not read.
static bool read_phase(const Legacy *legacy, EventPhase *phase) {
  static const struct {
    const char *letters;
    EventPhase phase;
  } PHASES[] = {
      {"B", PHASE_BEGIN},           {"E", PHASE_END},          {"X", PHASE_COMPLETE},
      {"iIR", PHASE_INSTANT},       {"bS", PHASE_ASYNC_BEGIN}, {"eF", PHASE_ASYNC_END},
      {"nTp", PHASE_ASYNC_INSTANT}, {"s", PHASE_FLOW_START},   {"t", PHASE_FLOW_STEP},
      {"f", PHASE_FLOW_END},        {"P", PHASE_V8_PROFILE},   {"M", PHASE_METADATA},
      {"C", PHASE_COUNTERS},
  };
  uint64_t letter = legacy->fields[LEGACY_PHASE];
  if (letter < 'A' || letter > 'z') return false;
  size_t i = 0;
  while (i < COUNT_OF(PHASES) && !strchr(PHASES[i].letters, (int)letter)) i++;
  if (i == COUNT_OF(PHASES)) return false;
  *phase = PHASES[i].phase;
  uint64_t scope = *phase == PHASE_INSTANT ? legacy->fields[LEGACY_INSTANT_SCOPE] : 0;
  if (scope == INSTANT_GLOBAL) *phase = PHASE_GLOBAL_INSTANT;
  if (scope == INSTANT_OF_PROCESS) *phase = PHASE_PROCESS_INSTANT;
  if (*phase == PHASE_FLOW_END && !legacy->fields[LEGACY_BINDS_TO_ENCLOSING])
    *phase = PHASE_FLOW_END_AT_NEXT;
  return true;
}

static uint64_t hash_more(uint64_t hash, Text text) {
  return XXH3_64bits_withSeed(text.data, text.size, hash);
}

// Events match by id, scope and category, and except for nestable async ones also by name.
static bool read_id(const Legacy *legacy, PerfettoEvent *event) {
  event->id_scope = has(legacy, LEGACY_LOCAL_ID)    ? ID_LOCAL
                    : has(legacy, LEGACY_GLOBAL_ID) ? ID_GLOBAL
                                                    : ID_UNSCOPED;
  static const int FIELDS[] = {[ID_UNSCOPED] = LEGACY_UNSCOPED_ID,
                               [ID_LOCAL] = LEGACY_LOCAL_ID,
                               [ID_GLOBAL] = LEGACY_GLOBAL_ID};
  uint64_t hash =
      hash_more(hash_more(event->id_scope == ID_LOCAL, legacy->id_scope), event->event.category);
  if (!strchr("benP", (int)legacy->fields[LEGACY_PHASE])) hash = hash_more(hash, event->event.name);
  event->id = (MatchKey){{(int64_t)legacy->fields[FIELDS[event->id_scope]], (int64_t)hash}};
  return has(legacy, FIELDS[event->id_scope]) || event->phase >= PHASE_COUNTERS;
}

// An event may be written on behalf of another thread, or of a process as a whole.
static ThreadId overriding_thread(PerfettoTracks *tracks, const Sequence *sequence,
                                  const Legacy *legacy) {
  const Topology *topology = builder_topology(tracks->file->reading.builder);
  int64_t pid = (int32_t)legacy->fields[LEGACY_PID];
  if (!has(legacy, LEGACY_PID)) {
    if (!sequence->thread) return 0;
    pid = topology_process_at(topology, topology_thread_at(topology, sequence->thread)->process)
              ->number;
  }
  return perfetto_thread(tracks->owners, pid,
                         has(legacy, LEGACY_TID) ? (int32_t)legacy->fields[LEGACY_TID] : pid);
}

static void read_bound_flow(const Legacy *legacy, Buffer *flows) {
  static const FlowRole ROLES[] = {[1] = FLOW_END, [2] = FLOW_START, [3] = FLOW_STEP};
  uint64_t direction = legacy->fields[LEGACY_FLOW_DIRECTION];
  if (!has(legacy, LEGACY_BIND_ID) || !direction || direction >= COUNT_OF(ROLES)) return;
  FlowEvent flow = perfetto_flow(legacy->fields[LEGACY_BIND_ID], ROLES[direction]);
  BUFFER_PUSH(flows, flow);
}

static bool drop(const PerfettoFile *file, WarningKind kind) {
  perfetto_warn(file, kind);
  return false;
}

bool perfetto_read_legacy(PerfettoTracks *tracks, const Sequence *sequence, Text message,
                          bool has_type, PerfettoEvent *event, Buffer *flows) {
  const PerfettoFile *file = tracks->file;
  Legacy legacy;
  if (!split(message, &legacy)) return drop(file, WARNING_BAD_RECORD);
  if (!event->event.name.data && has(&legacy, LEGACY_NAME_IID)) {
    event->event.name =
        perfetto_interned_text(file, sequence, INTERNED_EVENT_NAME, legacy.fields[LEGACY_NAME_IID]);
  }
  if (!event->descriptor && (has(&legacy, LEGACY_PID) || has(&legacy, LEGACY_TID)))
    event->descriptor =
        perfetto_thread_descriptor(tracks, overriding_thread(tracks, sequence, &legacy));
  read_bound_flow(&legacy, flows);
  if (!has(&legacy, LEGACY_PHASE)) return has_type || drop(file, WARNING_BAD_RECORD);
  if (!read_phase(&legacy, &event->phase)) return drop(file, WARNING_UNSUPPORTED_EVENT);
  event->dur = nanoseconds_of_us((int64_t)legacy.fields[LEGACY_DURATION]);
  if (event->phase == PHASE_COMPLETE && has(&legacy, LEGACY_THREAD_DURATION))
    event->event.details.thread_dur =
        nanoseconds_of_us((int64_t)legacy.fields[LEGACY_THREAD_DURATION]);
  bool needs_id = event->phase >= PHASE_ASYNC_BEGIN && event->phase != PHASE_METADATA;
  return !needs_id || read_id(&legacy, event) || drop(file, WARNING_MISSING_ID);
}
