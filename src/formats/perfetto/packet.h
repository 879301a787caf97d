// Splits a TracePacket into its fields. A PerfettoPacket points into the caller's bytes.
#ifndef TRACED_FORMATS_PERFETTO_PACKET_H
#define TRACED_FORMATS_PERFETTO_PACKET_H

#include "input/protobuf.h"

// The field of a Trace that holds a packet.
enum { TRACE_PACKET = 1 };

// The fields of a TracePacket that are used.
enum {
  PACKET_FTRACE_EVENTS = 1,
  PACKET_PROCESS_TREE = 2,
  PACKET_CHROME_EVENTS = 5,
  PACKET_CLOCK_SNAPSHOT = 6,
  PACKET_TIMESTAMP = 8,
  PACKET_SEQUENCE_ID = 10,
  PACKET_TRACK_EVENT = 11,
  PACKET_INTERNED_DATA = 12,
  PACKET_SEQUENCE_FLAGS = 13,
  PACKET_TRACE_CONFIG = 33,
  PACKET_FTRACE_STATS = 34,
  PACKET_TRACE_STATS = 35,
  PACKET_SYNCHRONIZATION_MARKER = 36,
  PACKET_STATE_CLEARED = 41,
  PACKET_PREVIOUS_DROPPED = 42,
  PACKET_PROCESS_DESCRIPTOR = 43,
  PACKET_THREAD_DESCRIPTOR = 44,
  PACKET_SYSTEM_INFO = 45,
  PACKET_DEFLATED_PACKETS = 50,
  PACKET_CHROME_METADATA = 51,
  PACKET_STREAMING_PROFILE = 54,
  PACKET_CLOCK_ID = 58,
  PACKET_DEFAULTS = 59,
  PACKET_TRACK_DESCRIPTOR = 60,
  PACKET_MODULE_SYMBOLS = 61,
  PACKET_PERF_SAMPLE = 66,
  PACKET_SERVICE_EVENT = 69,
  PACKET_EXTENSION_DESCRIPTOR = 72,
  PACKET_UI_STATE = 78,
  PACKET_TRACE_UUID = 89,
  PACKET_RANGE_OF_INTEREST = 90,
  PACKET_MACHINE_ID = 98,
  PACKET_TRACE_PROVENANCE = 124,
  PACKET_TRACE_ATTRIBUTES = 126,
  PACKET_ZSTD_PACKETS = 133,
  PACKET_STACK_SAMPLE = 135,
};

// The bits of PACKET_SEQUENCE_FLAGS.
enum { SEQUENCE_STATE_CLEARED = 1, SEQUENCE_NEEDS_STATE = 2 };

// What is absent is 0 or NO_TEXT.
typedef struct {
  uint64_t timestamp;
  uint32_t clock;
  uint32_t sequence;
  uint32_t flags;
  uint32_t machine;
  bool has_timestamp;
  bool follows_loss;
  uint32_t kind;  // the field that holds `data`
  Text data;
  Text interned;
  Text defaults;
} PerfettoPacket;

static inline bool perfetto_is_packet(const ProtobufField *field) {
  return field->number == TRACE_PACKET && field->type == WIRE_BYTES;
}

// False if the packet is damaged. What precedes the damage is still filled in.
static inline bool perfetto_split_packet(Text bytes, PerfettoPacket *packet) {
  *packet = (PerfettoPacket){0};
  for (ProtobufField field; protobuf_next_field_inline(&bytes, &field);) {
    if (field.type == WIRE_BYTES) {
      if (field.number == PACKET_INTERNED_DATA) {
        packet->interned = field.bytes;
      } else if (field.number == PACKET_DEFAULTS) {
        packet->defaults = field.bytes;
      } else {
        packet->kind = field.number;
        packet->data = field.bytes;
      }
      continue;
    }
    if (field.type != WIRE_VARINT) return false;
    switch (field.number) {
      case PACKET_TIMESTAMP:
        packet->timestamp = field.integer;
        packet->has_timestamp = true;
        break;
      case PACKET_SEQUENCE_ID:
        packet->sequence = (uint32_t)field.integer;
        break;
      case PACKET_SEQUENCE_FLAGS:
        packet->flags |= (uint32_t)field.integer;
        break;
      case PACKET_STATE_CLEARED:
        if (field.integer) packet->flags |= SEQUENCE_STATE_CLEARED;
        break;
      case PACKET_PREVIOUS_DROPPED:
        packet->follows_loss = field.integer;
        break;
      case PACKET_CLOCK_ID:
        packet->clock = (uint32_t)field.integer;
        break;
      case PACKET_MACHINE_ID:
        packet->machine = (uint32_t)field.integer;
        break;
      case PACKET_FTRACE_EVENTS:  // pprof has numbers in these two
      case PACKET_PROCESS_TREE:
        return false;
      default:
        break;
    }
  }
  return !bytes.size;
}

#endif
