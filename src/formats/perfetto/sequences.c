#include "formats/perfetto/sequences.h"

enum { DEFAULTS_TRACK_EVENT = 11, DEFAULTS_CLOCK = 58 };
enum { ENTRY_IID = 1, ENTRY_STRING = 2 };

Sequence *perfetto_sequence(PerfettoSequences *sequences, uint32_t id) {
  if (sequences->last && sequences->last->id == id) return sequences->last;
  uint32_t index = perfetto_find_item(sequences->file, &sequences->ids, KEY_OF(id),
                                      &sequences->sequences, sizeof(Sequence));
  sequences->last = index ? BUFFER_ITEMS(Sequence, &sequences->sequences) + (index - 1) : NULL;
  if (sequences->last) sequences->last->id = id;
  return sequences->last;
}

static void free_state(Sequence *sequence) {
  for (size_t i = 0; i < DIRECT_KINDS; i++) buffer_free(&sequence->direct[i]);
  interner_free(&sequence->keys);
  BUFFERS_FREE(&sequence->entries, &sequence->bytes, &sequence->counter_tracks,
               &sequence->real_counter_tracks, &sequence->defaults);
}

static void clear_state(Sequence *sequence) {
  free_state(sequence);
  sequence->epoch++;
  sequence->has_state = true;
  sequence->has_loss = false;
  sequence->clock = sequence->track = 0;
}

void perfetto_lose_state(Sequence *sequence) {
  sequence->has_state = sequence->has_references = false;
  sequence->has_loss = true;
}

void perfetto_lose_all_state(PerfettoSequences *sequences) {
  for (size_t i = 0; i < BUFFER_COUNT(Sequence, &sequences->sequences); i++) {
    perfetto_lose_state(BUFFER_ITEMS(Sequence, &sequences->sequences) + i);
  }
}

void perfetto_set_thread(Sequence *sequence, ThreadId thread, Text descriptor) {
  if (!thread || sequence->has_loss) return;
  uint64_t fields[THREAD_REFERENCE_INSTRUCTIONS + 1];
  protobuf_integers(descriptor, fields, COUNT_OF(fields));
  sequence->thread = thread;
  sequence->has_references = true;
  sequence->time_us = (int64_t)fields[THREAD_REFERENCE_TIME];
  sequence->thread_time_us = (int64_t)fields[THREAD_REFERENCE_THREAD_TIME];
  sequence->instructions = (int64_t)fields[THREAD_REFERENCE_INSTRUCTIONS];
}

static void read_tracks(PerfettoSequences *sequences, ProtobufVarints uuids, Buffer *descriptors) {
  descriptors->size = 0;
  for (uint64_t uuid; protobuf_next_element(&uuids, &uuid);) {
    DescriptorId id = perfetto_descriptor(sequences->tracks, uuid);
    BUFFER_PUSH(descriptors, id);
  }
  buffer_check(descriptors, sequences->file->reading.error);
}

static void read_defaults(PerfettoSequences *sequences, Sequence *sequence, Text defaults) {
  sequence->defaults.size = 0;
  if (!buffer_add(&sequence->defaults, defaults)) (void)FAIL_MEMORY(sequences->file->reading.error);
  sequence->clock = perfetto_clock(sequences->clocks, sequence->id,
                                   (uint32_t)protobuf_integer(defaults, DEFAULTS_CLOCK));
  Text event = protobuf_bytes(defaults, DEFAULTS_TRACK_EVENT);
  uint64_t uuid = protobuf_integer(event, EVENT_TRACK);
  sequence->track = uuid ? perfetto_descriptor(sequences->tracks, uuid) : 0;
  read_tracks(sequences, (ProtobufVarints){event, .number = EVENT_COUNTER_TRACKS},
              &sequence->counter_tracks);
  read_tracks(sequences, (ProtobufVarints){event, .number = EVENT_REAL_COUNTER_TRACKS},
              &sequence->real_counter_tracks);
}

// What is kept of an entry, or NO_TEXT for a kind that nothing here refers to.
static Text content_of(uint32_t kind, Text entry) {
  switch (kind) {
    case INTERNED_SOURCE_LOCATION:
    case INTERNED_FRAME:
    case INTERNED_CALLSTACK:
    case INTERNED_MAPPING:
    case INTERNED_TASK_CONTEXT:
    case INTERNED_SAMPLE_COUNTER:
      return entry;
    case INTERNED_CATEGORY:
    case INTERNED_EVENT_NAME:
    case INTERNED_ANNOTATION_NAME:
    case INTERNED_FUNCTION_NAME:
    case INTERNED_BUILD_ID:
    case INTERNED_MAPPING_PATH:
    case INTERNED_SOURCE_PATH:
    case INTERNED_LOG_BODY:
    case INTERNED_HISTOGRAM_NAME:
    case INTERNED_ANNOTATION_STRING:
    case INTERNED_CORRELATION_ID: {
      Text string = protobuf_bytes(entry, ENTRY_STRING);
      return string.data ? string : TEXT("");
    }
    default:
      return NO_TEXT;
  }
}

// NULL on failure.
static Interned *add_entry(const PerfettoFile *file, Sequence *sequence, uint32_t kind,
                           uint64_t iid) {
  if (is_found_directly(kind, iid)) {
    Buffer *entries = &sequence->direct[kind - 1];
    buffer_zero_extend(entries, (iid + 1) * sizeof(Interned));
    return buffer_check(entries, file->reading.error) ? BUFFER_ITEMS(Interned, entries) + iid
                                                      : NULL;
  }
  const uint64_t key[] = {kind, iid};
  uint32_t id =
      perfetto_find_item(file, &sequence->keys, KEY_OF(key), &sequence->entries, sizeof(Interned));
  return id ? BUFFER_ITEMS(Interned, &sequence->entries) + (id - 1) : NULL;
}

static void read_interned(const PerfettoFile *file, Sequence *sequence, Text data) {
  for (ProtobufField field; protobuf_next_field_inline(&data, &field);) {
    Text content = field.type == WIRE_BYTES ? content_of(field.number, field.bytes) : NO_TEXT;
    if (!content.data) continue;
    Interned *entry =
        add_entry(file, sequence, field.number, protobuf_integer(field.bytes, ENTRY_IID));
    if (!entry) return;
    if (entry->place && text_equal(perfetto_interned_bytes(sequence, entry), content)) continue;
    *entry = (Interned){sequence->bytes.size + 1, .size = (uint32_t)content.size};
    if (!buffer_add(&sequence->bytes, content)) {
      (void)FAIL_MEMORY(file->reading.error);
      return;
    }
  }
  if (data.size) perfetto_warn(file, WARNING_BAD_RECORD);
}

bool perfetto_update_sequence(PerfettoSequences *sequences, Sequence *sequence,
                              const PerfettoPacket *packet) {
  const PerfettoFile *file = sequences->file;
  // The service also marks the first packet that it has of any sequence.
  if (packet->follows_loss && sequence->has_packets) {
    perfetto_warn(file, WARNING_LOST_PACKETS);
    perfetto_lose_state(sequence);
  }
  sequence->has_packets = true;
  if (packet->flags & SEQUENCE_STATE_CLEARED) clear_state(sequence);
  if (packet->flags & SEQUENCE_NEEDS_STATE && !sequence->has_state) {
    perfetto_warn(file, WARNING_LOST_STATE);
    return false;
  }
  if (packet->defaults.data) read_defaults(sequences, sequence, packet->defaults);
  if (packet->interned.data) read_interned(file, sequence, packet->interned);
  return !error_occurred(file->reading.error);
}

void perfetto_sequences_free(PerfettoSequences *sequences) {
  for (size_t i = 0; i < BUFFER_COUNT(Sequence, &sequences->sequences); i++) {
    free_state(BUFFER_ITEMS(Sequence, &sequences->sequences) + i);
  }
  interner_free(&sequences->ids);
  buffer_free(&sequences->sequences);
}
