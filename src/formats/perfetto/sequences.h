// The incremental state of each packet sequence: interned data, defaults, and the bases of deltas.
// A writer clears it now and then, so that reading can resume after packets were lost. A
// PerfettoSequences starts zeroed except for its pointers, and its owner calls
// perfetto_sequences_free.
#ifndef TRACED_FORMATS_PERFETTO_SEQUENCES_H
#define TRACED_FORMATS_PERFETTO_SEQUENCES_H

#include "formats/perfetto/clocks.h"
#include "formats/perfetto/packet.h"
#include "formats/perfetto/tracks.h"

// The fields of a TrackEvent that its defaults have too.
enum { EVENT_TRACK = 11, EVENT_COUNTER_TRACKS = 31, EVENT_REAL_COUNTER_TRACKS = 45 };

// The fields of InternedData that are kept.
typedef enum {
  INTERNED_CATEGORY = 1,
  INTERNED_EVENT_NAME = 2,
  INTERNED_ANNOTATION_NAME = 3,
  INTERNED_SOURCE_LOCATION = 4,
  INTERNED_FUNCTION_NAME = 5,
  INTERNED_FRAME = 6,
  INTERNED_CALLSTACK = 7,
  INTERNED_BUILD_ID = 16,
  INTERNED_MAPPING_PATH = 17,
  INTERNED_SOURCE_PATH = 18,
  INTERNED_MAPPING = 19,
  INTERNED_LOG_BODY = 20,
  INTERNED_HISTOGRAM_NAME = 25,
  INTERNED_ANNOTATION_STRING = 29,
  INTERNED_CORRELATION_ID = 43,
  INTERNED_TASK_CONTEXT = 48,
  INTERNED_SAMPLE_COUNTER = 50,
} InternedKind;

// Most writers count their iids up from 1. Up to this one, the kinds that most events use are found
// by position, without hashing.
enum { MAX_DIRECT_IID = 1023, DIRECT_KINDS = INTERNED_SOURCE_LOCATION };

// An interned string, or a whole message if it has more than that.
typedef struct {
  size_t place;  // 1 + its start in the sequence's `bytes`; 0 if the entry is not defined
  uint32_t size;
  uint32_t made;  // free for its user, to remember what it made of the entry; 0 at first
} Interned;

typedef struct {
  uint32_t id;
  uint32_t epoch;  // how often the state was cleared
  bool has_packets;
  bool has_state;  // it was cleared, and nothing was lost since
  bool has_loss;   // since it was last cleared

  Buffer direct[DIRECT_KINDS];  // Interned, by kind and iid
  Interner keys;                // of the others
  Buffer entries;               // Interned
  Buffer bytes;

  ClockId clock;
  DescriptorId track;
  Buffer counter_tracks;       // DescriptorId
  Buffer real_counter_tracks;  // DescriptorId
  Buffer defaults;             // the whole message

  // From the last thread descriptor. The rest are the bases of legacy deltas.
  ThreadId thread;
  bool has_references;
  int64_t time_us;
  int64_t thread_time_us;
  int64_t instructions;
} Sequence;

typedef struct {
  PerfettoFile *file;
  PerfettoClocks *clocks;
  PerfettoTracks *tracks;
  Interner ids;
  Buffer sequences;
  Sequence *last;
} PerfettoSequences;

// The pointer is valid until the next call. NULL on failure.
Sequence *perfetto_sequence(PerfettoSequences *sequences, uint32_t id);

// Applies a packet's flags, defaults and interned data. False if the packet has to be dropped.
bool perfetto_update_sequence(PerfettoSequences *sequences, Sequence *sequence,
                              const PerfettoPacket *packet);

// These invalidate the state until it is next cleared.
void perfetto_lose_state(Sequence *sequence);
void perfetto_lose_all_state(PerfettoSequences *sequences);

// Makes `thread` the sequence's own, and takes the bases of deltas from its ThreadDescriptor.
void perfetto_set_thread(Sequence *sequence, ThreadId thread, Text descriptor);

static inline bool is_found_directly(uint32_t kind, uint64_t iid) {
  return kind <= DIRECT_KINDS && iid <= MAX_DIRECT_IID;
}

// NULL if there is none. Entries and their texts are valid until the sequence is next updated.
static inline Interned *perfetto_interned(const Sequence *sequence, InternedKind kind,
                                          uint64_t iid) {
  if (is_found_directly(kind, iid)) {
    const Buffer *entries = &sequence->direct[kind - 1];
    if (iid >= BUFFER_COUNT(Interned, entries)) return NULL;
    Interned *entry = BUFFER_ITEMS(Interned, entries) + iid;
    return entry->place ? entry : NULL;
  }
  const uint64_t key[] = {kind, iid};
  uint32_t id = interner_find(&sequence->keys, KEY_OF(key));
  return id ? BUFFER_ITEMS(Interned, &sequence->entries) + (id - 1) : NULL;
}

static inline Text perfetto_interned_bytes(const Sequence *sequence, const Interned *entry) {
  return (Text){sequence->bytes.data + (entry->place - 1), entry->size};
}

// Warns of a string that is not defined, and returns a placeholder.
static inline Text perfetto_interned_text(const PerfettoFile *file, const Sequence *sequence,
                                          InternedKind kind, uint64_t iid) {
  const Interned *entry = perfetto_interned(sequence, kind, iid);
  if (entry) return perfetto_interned_bytes(sequence, entry);
  perfetto_warn(file, WARNING_MISSING_STRING);
  return TEXT("(unknown)");
}

void perfetto_sequences_free(PerfettoSequences *sequences);

#endif
