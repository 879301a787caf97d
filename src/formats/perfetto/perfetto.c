// Hands each packet to the part of the reader that knows its kind.
#include "formats/perfetto/perfetto.h"

#include "base/limits.h"
#include "formats/perfetto/compressed.h"
#include "formats/perfetto/metadata.h"
#include "formats/perfetto/samples.h"
#include "formats/perfetto/track_event.h"

typedef struct {
  PerfettoFile file;
  PerfettoUnpacker unpacker;
  PerfettoClocks clocks;
  PerfettoOwners owners;
  PerfettoTracks tracks;
  PerfettoSequences sequences;
  PerfettoCounters counters;
  PerfettoCallstacks callstacks;
  PerfettoEvents events;
  TrackEventReader track_events;
  PerfettoSamples samples;

  int64_t unpacked_size;  // of the compressed packets so far
  // Only one machine is read, since each has its own clocks and pids.
  bool has_machine;
  uint32_t machine;
} Reader;

static void open_reader(Reader *reader, const Reading *reading) {
  PerfettoFile *file = &reader->file;
  *reader = (Reader){
      .file = {.reading = *reading},
      .unpacker = {.file = file},
      .clocks = {.file = file},
      .owners = {.file = file},
      .tracks = {file, .owners = &reader->owners},
      .sequences = {file, &reader->clocks, .tracks = &reader->tracks},
      .counters = {file, &reader->clocks, &reader->tracks, .held = reading_spool(reading)},
      .callstacks = {.file = file},
      .track_events = {&reader->events, &reader->counters,
                       .args = {{.file = file}, .callstacks = &reader->callstacks}},
      .samples = {&reader->callstacks, &reader->counters, .held = reading_spool(reading)},
  };
  perfetto_events_open(&reader->events, &reader->clocks, &reader->tracks);
}

static void free_reader(Reader *reader) {
  perfetto_samples_free(&reader->samples);
  perfetto_track_events_free(&reader->track_events);
  perfetto_events_free(&reader->events);
  perfetto_callstacks_free(&reader->callstacks);
  perfetto_counters_free(&reader->counters);
  perfetto_sequences_free(&reader->sequences);
  perfetto_tracks_free(&reader->tracks);
  perfetto_owners_free(&reader->owners);
  perfetto_clocks_free(&reader->clocks);
  perfetto_unpacker_free(&reader->unpacker);
  perfetto_file_free(&reader->file);
}

static PerfettoTime read_time(Reader *reader, const Sequence *sequence,
                              const PerfettoPacket *packet) {
  if (!packet->has_timestamp) return (PerfettoTime){.ns = NO_TIME};
  ClockId clock = packet->clock ? perfetto_clock(&reader->clocks, sequence->id, packet->clock)
                                : sequence->clock;
  PerfettoTime time = perfetto_read_clock(&reader->clocks, clock, packet->timestamp);
  if (time.ns != NO_TIME && perfetto_convert_time(&reader->clocks, &time))
    reader->owners.now = time.ns;
  return time;
}

static void read_data(Reader *reader, Sequence *sequence, const PerfettoPacket *packet) {
  PerfettoTime time = read_time(reader, sequence, packet);
  Text data = packet->data;
  switch (packet->kind) {
    case PACKET_TRACK_EVENT:
      perfetto_read_track_event(&reader->track_events, sequence, time, data);
      break;
    case PACKET_TRACK_DESCRIPTOR:
      perfetto_set_thread(sequence, perfetto_describe_track(&reader->tracks, data),
                          protobuf_bytes(data, DESCRIPTOR_THREAD));
      break;
    case PACKET_THREAD_DESCRIPTOR:
      perfetto_set_thread(sequence, perfetto_describe_thread(&reader->owners, 0, data, NO_TEXT),
                          data);
      break;
    case PACKET_PROCESS_DESCRIPTOR:
      perfetto_describe_process(&reader->owners, 0, data, NO_TEXT);
      break;
    case PACKET_PROCESS_TREE:
      perfetto_read_process_tree(&reader->owners, data);
      break;
    case PACKET_PERF_SAMPLE:
      perfetto_read_perf_sample(&reader->samples, sequence, time, data);
      break;
    case PACKET_STACK_SAMPLE:
      perfetto_read_stack_sample(&reader->samples, sequence, time, data);
      break;
    case PACKET_STREAMING_PROFILE:
      perfetto_read_streaming_profile(&reader->samples, sequence, data);
      break;
    case PACKET_MODULE_SYMBOLS:
      perfetto_read_module_symbols(&reader->callstacks, data);
      break;
    default:
      if (packet->kind && !perfetto_read_metadata(&reader->file, packet))
        perfetto_count_unread(&reader->file, UNREAD_PACKET, packet->kind);
  }
}

static bool is_of_other_machine(Reader *reader, const PerfettoPacket *packet) {
  if (packet->kind == PACKET_SYNCHRONIZATION_MARKER) return false;
  if (!reader->has_machine) reader->machine = packet->machine;
  reader->has_machine = true;
  return packet->machine && packet->machine != reader->machine;
}

static void read_packet(Reader *reader, const PerfettoPacket *packet, bool is_whole) {
  Sequence *sequence = perfetto_sequence(&reader->sequences, packet->sequence);
  if (!sequence) return;
  if (!is_whole) {
    perfetto_warn(&reader->file, WARNING_BAD_RECORD);
    if (packet->sequence) perfetto_lose_state(sequence);
  } else if (is_of_other_machine(reader, packet)) {
    perfetto_count_unread(&reader->file, UNREAD_MACHINE, 0);
  } else if (packet->kind == PACKET_CLOCK_SNAPSHOT) {
    perfetto_update_sequence(&reader->sequences, sequence, packet);
    perfetto_add_snapshot(&reader->clocks, sequence->id, packet->data);
  } else if (perfetto_update_sequence(&reader->sequences, sequence, packet)) {
    read_data(reader, sequence, packet);
  }
}

// Compressed packets within these are not unpacked in turn, but counted as unread.
static void read_compressed(Reader *reader, const PerfettoPacket *outer) {
  const Reading *reading = &reader->file.reading;
  int64_t start = reader->file.offset + 2;
  Text trace;
  bool is_whole = perfetto_unpack(&reader->unpacker, outer, &trace);
  Text rest = trace;
  for (ProtobufField field; builder_check_cancel(reading->builder, reading->error);) {
    reader->file.offset = start + (rest.data - trace.data);
    if (!protobuf_next_field_inline(&rest, &field)) break;
    if (!perfetto_is_packet(&field)) {
      perfetto_warn(&reader->file, WARNING_BAD_RECORD);
      continue;
    }
    PerfettoPacket packet;
    read_packet(reader, &packet, perfetto_split_packet(field.bytes, &packet));
  }
  if (is_whole && rest.size) perfetto_warn(&reader->file, WARNING_BAD_RECORD);
  if (!is_whole || rest.size) perfetto_lose_all_state(&reader->sequences);
  reader->unpacked_size += (int64_t)trace.size;
}

// Returns NO_TEXT at the end, on failure, and at damage, which is recorded as a warning.
static inline Text next_packet(const Reading *reading) {
  Text rest = window_text(reading->input);
  ProtobufField visible;
  if (!error_occurred(reading->error) && protobuf_next_field_inline(&rest, &visible) &&
      perfetto_is_packet(&visible) && visible.bytes.size <= max_string_size()) {
    reading->input->at = rest.data;
    return visible.bytes;
  }
  int64_t offset = window_offset(reading->input);
  ProtobufField field;
  if (!protobuf_read_field(reading->input, &field, reading->warnings, reading->error))
    return NO_TEXT;
  if (perfetto_is_packet(&field)) return field.bytes;
  warnings_add(reading->warnings, WARNING_BROKEN_REST, offset);
  return NO_TEXT;
}

static void read_packets(Reader *reader) {
  const Reading *reading = &reader->file.reading;
  for (;;) {
    int64_t offset = window_offset(reading->input);
    Text bytes = next_packet(reading);
    if (!bytes.data) return;
    reader->file.offset = offset + reader->unpacked_size;
    PerfettoPacket packet;
    bool is_whole = perfetto_split_packet(bytes, &packet);
    if (is_whole &&
        (packet.kind == PACKET_DEFLATED_PACKETS || packet.kind == PACKET_ZSTD_PACKETS)) {
      read_compressed(reader, &packet);
    } else {
      read_packet(reader, &packet, is_whole);
    }
  }
}

bool perfetto_read(const Reading *reading) {
  Reader reader;
  open_reader(&reader, reading);
  read_packets(&reader);
  if (!error_occurred(reading->error)) {
    perfetto_clocks_finish(&reader.clocks);
    perfetto_events_finish(&reader.events);
    perfetto_counters_finish(&reader.counters);
    perfetto_samples_finish(&reader.samples);
    perfetto_report_unread(&reader.file);
  }
  free_reader(&reader);
  return !error_occurred(reading->error);
}
