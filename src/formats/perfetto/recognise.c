// The format has no signature, so this checks the first few packets. The first byte is a line feed
// and the second may be a bracket, so text, JSON and pprof all have to be told apart.
#include "formats/perfetto/packet.h"
#include "formats/perfetto/perfetto.h"
#include "formats/refusals.h"

enum { ENOUGH_PACKETS = 4, PACKET_TAG = PROTOBUF_TAG(TRACE_PACKET, WIRE_BYTES) };

static bool has_content(const PerfettoPacket *packet) {
  return packet->kind || packet->has_timestamp || packet->sequence;
}

// Takes a packet that the head or the file ends in. One field of it may be longer than the head.
static bool starts_like_packet(Text rest, const Head *head) {
  uint64_t tag;
  uint64_t size;
  PerfettoPacket packet;
  if (!protobuf_next_varint(&rest, &tag) || !protobuf_next_varint(&rest, &size)) return false;
  perfetto_split_packet(rest, &packet);
  if (packet.has_timestamp && packet.sequence) return true;
  if (head->is_whole || !protobuf_next_varint(&rest, &tag)) return false;
  return has_content(&packet) || tag == PROTOBUF_TAG(PACKET_DEFLATED_PACKETS, WIRE_BYTES) ||
         tag == PROTOBUF_TAG(PACKET_ZSTD_PACKETS, WIRE_BYTES) ||
         tag == PROTOBUF_TAG(PACKET_TRACK_EVENT, WIRE_BYTES);
}

bool perfetto_recognise(const Head *head) {
  Text rest = head->bytes;
  if (!rest.size || *rest.data != PACKET_TAG || is_plain_text(rest)) return false;
  int count = 0;
  bool has_sequence = false;
  while (rest.size && count < ENOUGH_PACKETS) {
    ProtobufField field;
    PerfettoPacket packet;
    if (*rest.data != PACKET_TAG) return has_sequence && count > 1;
    ProtobufOutcome outcome = protobuf_take_field(&rest, &field);
    if (outcome == PROTOBUF_CUT) return count || starts_like_packet(rest, head);
    if (outcome == PROTOBUF_BROKEN || !perfetto_split_packet(field.bytes, &packet))
      return has_sequence && count > 1;
    count += has_content(&packet);
    has_sequence |= packet.sequence != 0;
  }
  return count;
}
