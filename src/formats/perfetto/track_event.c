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
  PerfettoEvent decoded;
  uint64_t type;
  Value value;
  Text legacy;
  int64_t instructions;  // or NO_TIME
  bool has_track;        // even if it is the uuid 0
  bool lacks_reference;  // for one of its deltas
} Decoding;

static void add_category(Decoding *decoding, Text category) {
  Text *all = &decoding->decoded.event.category;
  if (!all->data) {
    *all = category;
    return;
  }
  Buffer *joined = &decoding->reader->categories;
  if (!joined->size) buffer_add(joined, *all);
  buffer_add_char(joined, ',');
  buffer_add(joined, category);
  buffer_check(joined, decoding->file->reading.error);
  *all = buffer_text(joined);
}

static void push(Decoding *decoding, Buffer *list, Text item) {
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

static void add_counter_value(Decoding *decoding, ExtraCounters *extra, Value value) {
  push(decoding, &extra->values, KEY_OF(value));
}

// A repeated field has one number, or any number of them if it is packed.
static inline void read_varints(Decoding *decoding, const ProtobufField *field) {
  TrackEventReader *reader = decoding->reader;
  Text rest = field->bytes;
  for (uint64_t number; protobuf_next_short_varint(&rest, &number);) {
    switch (field->number) {
      case EVENT_CATEGORY_IIDS:
        add_category(decoding, perfetto_interned_text(decoding->file, decoding->sequence,
                                                      INTERNED_CATEGORY, number));
        break;
      case EVENT_COUNTER_VALUES:
        add_counter_value(decoding, &reader->integers, integer_value((int64_t)number));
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
    const char *word = field->bytes.data + at;
    if (field->number == EVENT_REAL_COUNTER_VALUES) {
      add_counter_value(decoding, &decoding->reader->reals, real_value(perfetto_double(word)));
    } else {
      add_flow(decoding, load_le64(word), field->number == EVENT_TERMINATING_FLOWS);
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
    decoding->decoded.event.details.thread_ts = nanoseconds_of_us(value);
  } else if (number == EVENT_INSTRUCTIONS_DELTA || number == EVENT_INSTRUCTIONS) {
    decoding->instructions = value;
  } else if (base || value) {
    decoding->decoded.time =
        (PerfettoTime){value < 0 ? NO_TIME : nanoseconds_of_us(value),
                       perfetto_clock(decoding->reader->events->clocks, 0, PERFETTO_MONOTONIC)};
  }
}

static inline void read_field(Decoding *decoding, const ProtobufField *field) {
  PerfettoEvent *decoded = &decoding->decoded;
  switch (field->number) {
    case EVENT_TYPE:
      decoding->type = field->integer;
      break;
    case EVENT_NAME_IID:
      if (!field->integer) break;
      decoded->event.name = perfetto_interned_text(decoding->file, decoding->sequence,
                                                   INTERNED_EVENT_NAME, field->integer);
      break;
    case EVENT_NAME:
      decoded->event.name = field->bytes;
      break;
    case EVENT_CATEGORY:
      add_category(decoding, field->bytes);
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

static void add_extra_counters(Decoding *decoding, const ExtraCounters *extra,
                               const Buffer *default_tracks) {
  const Buffer *tracks = extra->tracks.size ? &extra->tracks : default_tracks;
  for (size_t i = 0; i < BUFFER_COUNT(Value, &extra->values); i++) {
    if (i == BUFFER_COUNT(DescriptorId, tracks)) {
      perfetto_warn(decoding->file, WARNING_BAD_RECORD);
      return;
    }
    CounterValue counter = {BUFFER_ITEMS(DescriptorId, tracks)[i], decoding->decoded.time,
                            .value = BUFFER_ITEMS(Value, &extra->values)[i]};
    int64_t thread_ts =
        perfetto_add_extra_counter(decoding->reader->counters, decoding->sequence, &counter);
    if (thread_ts != NO_TIME) decoding->decoded.event.details.thread_ts = thread_ts;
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
                           decoding->decoded.time, decoding->instructions);
}

static void add_counter(const Decoding *decoding) {
  const PerfettoEvent *decoded = &decoding->decoded;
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
  PerfettoEvent *decoded = &decoding->decoded;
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
  Decoding decoding = {reader, file, sequence, .instructions = NO_TIME};
  decoding.decoded.time = time;
  decoding.decoded.descriptor = sequence->track;
  decoding.decoded.event.offset = file->offset;
  decoding.decoded.event.details = (Details){.thread_ts = NO_TIME, .thread_dur = NO_TIME};
  reader->categories.size = reader->flows.size = 0;
  reader->integers.tracks.size = reader->integers.values.size = 0;
  reader->reals.tracks.size = reader->reals.values.size = 0;
  perfetto_args_begin(&reader->args);
  for (ProtobufField field; protobuf_next_field_inline(&message, &field);) {
    read_field(&decoding, &field);
  }
  if (error_occurred(file->reading.error)) return;
  if (message.size || decoding.lacks_reference || decoding.decoded.time.ns == NO_TIME) {
    perfetto_warn(file, message.size               ? WARNING_BAD_RECORD
                        : decoding.lacks_reference ? WARNING_LOST_STATE
                                                   : WARNING_BAD_TIMESTAMP);
    return;
  }
  add_extra_counters(&decoding, &reader->integers, &sequence->counter_tracks);
  add_extra_counters(&decoding, &reader->reals, &sequence->real_counter_tracks);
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
