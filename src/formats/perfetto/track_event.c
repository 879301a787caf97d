#include "formats/perfetto/track_event.h"

#include "formats/perfetto/legacy.h"

enum {
  EVENT_TIME_DELTA = 1,
  EVENT_THREAD_TIME_DELTA = 2,
  EVENT_CATEGORY_IIDS = 3,
  EVENT_LEGACY = 6,
  EVENT_INSTRUCTIONS_DELTA = 8,
  EVENT_TYPE = 9,
  EVENT_NAME_IID = 10,
  EVENT_COUNTER_VALUES = 12,
  EVENT_TIME = 16,
  EVENT_THREAD_TIME = 17,
  EVENT_INSTRUCTIONS = 20,
  EVENT_CATEGORY = 22,
  EVENT_NAME = 23,
  EVENT_VALUE = 30,
  EVENT_OLD_FLOWS = 36,
  EVENT_OLD_TERMINATING_FLOWS = 42,
  EVENT_REAL_VALUE = 44,
  EVENT_REAL_COUNTER_VALUES = 46,
  EVENT_FLOWS = 47,
  EVENT_TERMINATING_FLOWS = 48,
};
enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT, TYPE_COUNTER, TYPE_STATE };

// The event that is being decoded.
typedef struct {
  TrackEventReader *reader;
  PerfettoFile *file;
  Sequence *sequence;
  PerfettoEvent *decoded;
  uint64_t type;
  Value value;
  Text legacy;
  int64_t instructions;  // or NO_TIME
  bool has_track;        // even if it is the uuid 0
  bool lacks_reference;  // for one of its deltas
} Decoding;

// Returns an interned name or category, and sets `id` to that of the trace's copy, if it has one.
static inline Text find_string(const Decoding *decoding, InternedKind kind, uint64_t iid,
                               StringId *id) {
  Interned *entry = perfetto_interned(decoding->sequence, kind, iid);
  *id = 0;
  if (!entry) return perfetto_interned_text(decoding->file, decoding->sequence, kind, iid);
  Text text = perfetto_interned_bytes(decoding->sequence, entry);
  if (!entry->made) {
    // A text that needs repair gets no id, so that perfetto_add_event repairs it.
    StringId made = perfetto_string(decoding->file, text);
    if (text_equal(perfetto_text(decoding->file, made), text)) entry->made = made;
  }
  *id = entry->made;
  return text;
}

static inline void add_category(Decoding *decoding, Text category, StringId id) {
  Event *event = &decoding->decoded->event;
  if (!event->category.data) {
    event->category = category;
    event->category_id = id;
    return;
  }
  Buffer *joined = &decoding->reader->categories;
  if (!joined->size) buffer_add(joined, event->category);
  buffer_add_char(joined, ',');
  buffer_add(joined, category);
  buffer_check(joined, decoding->file->reading.error);
  event->category = buffer_text(joined);
  event->category_id = 0;
}

static inline void push(Decoding *decoding, Buffer *list, Text item) {
  if (!buffer_add(list, item)) (void)FAIL_MEMORY(decoding->file->reading.error);
}

// A flow starts at the first event that has its id, so every point but a terminating one is a step.
static void add_flow(Decoding *decoding, uint64_t id, bool is_terminating) {
  FlowEvent flow = perfetto_flow(id, is_terminating ? FLOW_END : FLOW_STEP);
  flow.is_terminating = is_terminating;
  push(decoding, &decoding->reader->flows, KEY_OF(flow));
}

static void add_counter_track(Decoding *decoding, ExtraCounters *extra, uint64_t uuid) {
  DescriptorId id = perfetto_descriptor(decoding->reader->events->tracks, uuid);
  push(decoding, &extra->tracks, KEY_OF(id));
}

// A repeated field has one number, or any number of them if it is packed.
static inline void read_varints(Decoding *decoding, const ProtobufField *field) {
  TrackEventReader *reader = decoding->reader;
  Text rest = field->bytes;
  for (uint64_t number; protobuf_next_short_varint(&rest, &number);) {
    switch (field->number) {
      case EVENT_CATEGORY_IIDS: {
        StringId id;
        Text category = find_string(decoding, INTERNED_CATEGORY, number, &id);
        add_category(decoding, category, id);
        break;
      }
      case EVENT_COUNTER_VALUES:
        push(decoding, &reader->integers.values, KEY_OF(number));
        break;
      case EVENT_COUNTER_TRACKS:
        add_counter_track(decoding, &reader->integers, number);
        break;
      case EVENT_REAL_COUNTER_TRACKS:
        add_counter_track(decoding, &reader->reals, number);
        break;
      default:
        add_flow(decoding, number, field->number == EVENT_OLD_TERMINATING_FLOWS);
    }
  }
}

static void read_words(Decoding *decoding, const ProtobufField *field) {
  for (size_t at = 0; at + sizeof(uint64_t) <= field->bytes.size; at += sizeof(uint64_t)) {
    uint64_t word = load_le64(field->bytes.data + at);
    if (field->number == EVENT_REAL_COUNTER_VALUES) {
      push(decoding, &decoding->reader->reals.values, KEY_OF(word));
    } else {
      add_flow(decoding, word, field->number == EVENT_TERMINATING_FLOWS);
    }
  }
}

// Older writers time an event in microseconds of the monotonic clock, mostly as deltas.
static void read_legacy_time(Decoding *decoding, const ProtobufField *field) {
  Sequence *sequence = decoding->sequence;
  uint32_t number = field->number;
  int64_t value = (int64_t)field->integer;
  int64_t *base = number == EVENT_TIME_DELTA           ? &sequence->time_us
                  : number == EVENT_THREAD_TIME_DELTA  ? &sequence->thread_time_us
                  : number == EVENT_INSTRUCTIONS_DELTA ? &sequence->instructions
                                                       : NULL;
  if (base) value = *base = saturating_add(*base, value);
  decoding->lacks_reference |= base && !sequence->has_references;
  if (number == EVENT_THREAD_TIME_DELTA || number == EVENT_THREAD_TIME) {
    decoding->decoded->event.details.thread_ts = nanoseconds_of_us(value);
  } else if (number == EVENT_INSTRUCTIONS_DELTA || number == EVENT_INSTRUCTIONS) {
    decoding->instructions = value;
  } else if (base || value) {
    decoding->decoded->time =
        (PerfettoTime){value < 0 ? NO_TIME : nanoseconds_of_us(value),
                       perfetto_clock(decoding->reader->events->clocks, 0, PERFETTO_MONOTONIC)};
  }
}

static inline void read_field(Decoding *decoding, const ProtobufField *field) {
  PerfettoEvent *decoded = decoding->decoded;
  switch (field->number) {
    case EVENT_TYPE:
      decoding->type = field->integer;
      break;
    case EVENT_NAME_IID:
      if (!field->integer) break;
      decoded->event.name =
          find_string(decoding, INTERNED_EVENT_NAME, field->integer, &decoded->event.name_id);
      break;
    case EVENT_NAME:
      decoded->event.name = field->bytes;
      decoded->event.name_id = 0;
      break;
    case EVENT_CATEGORY:
      add_category(decoding, field->bytes, 0);
      break;
    case EVENT_TRACK:
      decoding->has_track = true;
      decoded->descriptor =
          field->integer ? perfetto_descriptor(decoding->reader->events->tracks, field->integer)
                         : 0;
      break;
    case EVENT_VALUE:
      decoding->value = integer_value((int64_t)field->integer);
      break;
    case EVENT_REAL_VALUE:
      if (field->type == WIRE_FIXED64)
        decoding->value = real_value(perfetto_double(field->bytes.data));
      break;
    case EVENT_LEGACY:
      decoding->legacy = field->bytes;
      break;
    case EVENT_CATEGORY_IIDS:
    case EVENT_COUNTER_VALUES:
    case EVENT_COUNTER_TRACKS:
    case EVENT_REAL_COUNTER_TRACKS:
    case EVENT_OLD_FLOWS:
    case EVENT_OLD_TERMINATING_FLOWS:
      read_varints(decoding, field);
      break;
    case EVENT_REAL_COUNTER_VALUES:
    case EVENT_FLOWS:
    case EVENT_TERMINATING_FLOWS:
      read_words(decoding, field);
      break;
    case EVENT_TIME:
    case EVENT_TIME_DELTA:
    case EVENT_THREAD_TIME:
    case EVENT_THREAD_TIME_DELTA:
    case EVENT_INSTRUCTIONS:
    case EVENT_INSTRUCTIONS_DELTA:
      read_legacy_time(decoding, field);
      break;
    default:
      perfetto_args_add(&decoding->reader->args, decoding->sequence, field);
  }
}

static inline void add_extra_counters(Decoding *decoding, const ExtraCounters *extra,
                                      const Buffer *default_tracks, ValueType type) {
  PerfettoCounters *counters = decoding->reader->counters;
  PerfettoEvent *decoded = decoding->decoded;
  const Buffer *tracks = extra->tracks.size ? &extra->tracks : default_tracks;
  for (size_t i = 0; i < BUFFER_COUNT(int64_t, &extra->values); i++) {
    if (i == BUFFER_COUNT(DescriptorId, tracks)) {
      perfetto_warn(decoding->file, WARNING_BAD_RECORD);
      return;
    }
    DescriptorId id = BUFFER_ITEMS(DescriptorId, tracks)[i];
    int64_t bits = BUFFER_ITEMS(int64_t, &extra->values)[i];
    if (type == VALUE_INTEGER && perfetto_is_thread_time(counters, id)) {
      decoded->event.details.thread_ts =
          perfetto_thread_time(counters, decoding->sequence, id, bits);
    } else {
      perfetto_add_counter(counters, decoding->sequence,
                           &(CounterValue){id, decoded->time, .value = {type, .integer = bits}});
    }
  }
}

static void add_instruction_count(const Decoding *decoding) {
  const Reading *reading = &decoding->file->reading;
  Topology *topology = builder_topology(reading->builder);
  ThreadId thread = decoding->sequence->thread;
  Track track = {TRACK_COUNTER, perfetto_string(decoding->file, TEXT("thread_instruction_count")),
                 .process = topology_thread_at(topology, thread)->process, .thread = thread};
  perfetto_add_track_value(decoding->reader->counters,
                           topology_keyed_track(topology, track, 0, reading->error),
                           decoding->decoded->time, decoding->instructions);
}

static void add_counter(const Decoding *decoding) {
  const PerfettoEvent *decoded = decoding->decoded;
  if (!decoded->descriptor || decoding->value.type == VALUE_NULL) {
    perfetto_warn(decoding->file, WARNING_BAD_RECORD);
    return;
  }
  perfetto_add_counter(
      decoding->reader->counters, decoding->sequence,
      &(CounterValue){decoded->descriptor, decoded->time, decoding->value, decoded->event.name});
}

static void add_event(Decoding *decoding) {
  static const EventPhase PHASES[] = {[TYPE_BEGIN] = PHASE_BEGIN,
                                      [TYPE_END] = PHASE_END,
                                      [TYPE_INSTANT] = PHASE_INSTANT,
                                      [TYPE_STATE] = PHASE_STATE};
  TrackEventReader *reader = decoding->reader;
  PerfettoTracks *tracks = reader->events->tracks;
  PerfettoEvent *decoded = decoding->decoded;
  bool has_type = decoding->type && decoding->type < COUNT_OF(PHASES);
  if (has_type) decoded->phase = PHASES[decoding->type];
  if (decoding->legacy.data) {
    if (!perfetto_read_legacy(tracks, decoding->sequence, decoding->legacy, has_type, decoded,
                              &reader->flows) ||
        !buffer_check(&reader->flows, decoding->file->reading.error)) {
      return;
    }
  } else if (!has_type) {
    perfetto_warn(decoding->file, decoding->type ? WARNING_UNSUPPORTED_EVENT : WARNING_BAD_RECORD);
    return;
  }
  if (!decoded->descriptor) {
    ThreadId thread = decoding->has_track && has_type ? 0 : decoding->sequence->thread;
    decoded->descriptor =
        thread ? perfetto_thread_descriptor(tracks, thread) : perfetto_descriptor(tracks, 0);
  }
  Details *details = &decoded->event.details;
  if (decoded->phase == PHASE_INSTANT && details->thread_ts != NO_TIME) details->thread_dur = 0;
  details->json = perfetto_args_end(&reader->args);
  decoded->flows = BUFFER_ITEMS(FlowEvent, &reader->flows);
  decoded->flow_count = BUFFER_COUNT(FlowEvent, &reader->flows);
  if (!error_occurred(decoding->file->reading.error)) perfetto_add_event(reader->events, decoded);
}

void perfetto_read_track_event(TrackEventReader *reader, Sequence *sequence, PerfettoTime time,
                               Text message) {
  PerfettoFile *file = reader->events->file;
  // Copying a blank event is faster than the instruction with which compilers clear one.
  PerfettoEvent decoded = reader->blank;
  decoded.time = time;
  decoded.descriptor = sequence->track;
  decoded.event.offset = file->offset;
  decoded.event.details.thread_ts = decoded.event.details.thread_dur = NO_TIME;
  Decoding decoding = {reader, file, sequence, &decoded, .instructions = NO_TIME};
  reader->categories.size = reader->flows.size = 0;
  reader->integers.tracks.size = reader->integers.values.size = 0;
  reader->reals.tracks.size = reader->reals.values.size = 0;
  perfetto_args_begin(&reader->args);
  for (ProtobufField field; protobuf_next_field_inline(&message, &field);) {
    read_field(&decoding, &field);
  }
  if (error_occurred(file->reading.error)) return;
  if (message.size || decoding.lacks_reference || decoded.time.ns == NO_TIME) {
    perfetto_warn(file, message.size               ? WARNING_BAD_RECORD
                        : decoding.lacks_reference ? WARNING_LOST_STATE
                                                   : WARNING_BAD_TIMESTAMP);
    return;
  }
  add_extra_counters(&decoding, &reader->integers, &sequence->counter_tracks, VALUE_INTEGER);
  add_extra_counters(&decoding, &reader->reals, &sequence->real_counter_tracks, VALUE_REAL);
  if (decoding.instructions != NO_TIME && sequence->thread) add_instruction_count(&decoding);
  if (decoding.type == TYPE_COUNTER) {
    add_counter(&decoding);
  } else {
    add_event(&decoding);
  }
}

void perfetto_track_events_free(TrackEventReader *reader) {
  perfetto_args_free(&reader->args);
  BUFFERS_FREE(&reader->categories, &reader->flows, &reader->integers.tracks,
               &reader->integers.values, &reader->reals.tracks, &reader->reals.values);
}
