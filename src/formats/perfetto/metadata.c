#include "formats/perfetto/metadata.h"

#include <inttypes.h>
#include <stdio.h>

enum { CHROME_METADATA = 2 };
enum { ATTRIBUTE = 1 };
enum { UUID_HIGH = 1, UUID_LOW = 2 };
enum { SYSTEM_UTSNAME = 1 };
enum { STATS_BUFFER = 1, BUFFER_CHUNKS_OVERWRITTEN = 3, BUFFER_CHUNKS_DISCARDED = 18 };

static void add(const PerfettoFile *file, Text key, const ProtobufField *field) {
  Buffer valid_key = {0}, valid_value = {0};
  Value value = field->type == WIRE_BYTES
                    ? text_value(perfetto_valid_text(file, field->bytes, &valid_value))
                    : integer_value((int64_t)field->integer);
  builder_metadata(file->reading.builder, perfetto_valid_text(file, key, &valid_key), value,
                   file->reading.error);
  BUFFERS_FREE(&valid_key, &valid_value);
}

// `keys` are by field number.
static void add_fields(const PerfettoFile *file, Text message, const char *const *keys,
                       size_t count) {
  for (ProtobufField field; protobuf_next_field(&message, &field);) {
    if (field.number < count && keys[field.number]) add(file, text_of(keys[field.number]), &field);
  }
}

// The first field of such a message is a key, and any other its value.
static void add_pair(const PerfettoFile *file, Text pair) {
  enum { KEY = 1 };
  Text key = protobuf_bytes(pair, KEY);
  for (ProtobufField field; key.size && protobuf_next_field(&pair, &field);) {
    if (field.number != KEY) add(file, key, &field);
  }
}

static void read_system_info(const PerfettoFile *file, Text info) {
  static const char *const UTSNAME_KEYS[] = {
      [1] = "system_name", [2] = "system_version", [3] = "system_release", [4] = "system_machine"};
  static const char *const KEYS[] = {
      [2] = "android_build_fingerprint", [4] = "tracing_service_version",
      [5] = "android_sdk_version",       [8] = "num_cpus",
      [9] = "android_soc_model",         [16] = "system_ram_bytes"};
  add_fields(file, protobuf_bytes(info, SYSTEM_UTSNAME), UTSNAME_KEYS, COUNT_OF(UTSNAME_KEYS));
  add_fields(file, info, KEYS, COUNT_OF(KEYS));
}

static void read_uuid(const PerfettoFile *file, Text uuid) {
  uint64_t high = protobuf_integer(uuid, UUID_HIGH);
  uint64_t low = protobuf_integer(uuid, UUID_LOW);
  char text[40];
  snprintf(text, sizeof text, "%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%012" PRIx64,
           high >> 32, high >> 16 & 0xFFFF, high & 0xFFFF, low >> 48, low & mask_of_bytes(6));
  builder_metadata(file->reading.builder, TEXT("trace_uuid"), string_value(text),
                   file->reading.error);
}

// The rest of the bundle is what Chrome wrote before there were track events.
static void read_chrome_bundle(PerfettoFile *file, Text bundle) {
  bool has_more = false;
  for (ProtobufField field; protobuf_next_field(&bundle, &field);) {
    if (field.number == CHROME_METADATA) add_pair(file, field.bytes);
    has_more |= field.number != CHROME_METADATA;
  }
  if (has_more) perfetto_count_unread(file, UNREAD_PACKET, PACKET_CHROME_EVENTS);
}

// A full buffer loses the start or the end of a recording, which leaves no gap in any sequence.
static void read_stats(const PerfettoFile *file, Text stats) {
  for (Text buffer; protobuf_next_bytes(&stats, STATS_BUFFER, &buffer);) {
    if (protobuf_integer(buffer, BUFFER_CHUNKS_OVERWRITTEN) ||
        protobuf_integer(buffer, BUFFER_CHUNKS_DISCARDED))
      perfetto_warn(file, WARNING_LOST_PACKETS);
  }
}

bool perfetto_read_metadata(PerfettoFile *file, const PerfettoPacket *packet) {
  Text data = packet->data;
  switch (packet->kind) {
    case PACKET_SYSTEM_INFO:
      read_system_info(file, data);
      return true;
    case PACKET_TRACE_UUID:
      read_uuid(file, data);
      return true;
    case PACKET_CHROME_EVENTS:
      read_chrome_bundle(file, data);
      return true;
    case PACKET_TRACE_ATTRIBUTES:
      for (Text pair; protobuf_next_bytes(&data, ATTRIBUTE, &pair);) add_pair(file, pair);
      return true;
    case PACKET_TRACE_STATS:
      read_stats(file, data);
      return true;
    // These say nothing about the traced programs.
    case PACKET_TRACE_CONFIG:
    case PACKET_FTRACE_STATS:
    case PACKET_SYNCHRONIZATION_MARKER:
    case PACKET_CHROME_METADATA:
    case PACKET_SERVICE_EVENT:
    case PACKET_EXTENSION_DESCRIPTOR:
    case PACKET_UI_STATE:
    case PACKET_RANGE_OF_INTEREST:
    case PACKET_TRACE_PROVENANCE:
      return true;
    default:
      return false;
  }
}
