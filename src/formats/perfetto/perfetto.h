// Reads Perfetto's protobuf traces, as Chromium, Android and Perfetto's SDKs write them: track
// events and callstack samples. Packets of other kinds, such as ftrace, are counted in a warning.
//
// The format is specified by the .proto files in protos/perfetto/trace of
// https://github.com/google/perfetto, starting with trace_packet.proto.
//
// A trace is a list of packets. Each belongs to a sequence, the output of one writer, and may
// depend on earlier packets of it for names, defaults and the base of its time (sequences.h).
// Tracks, clocks and symbols may be described anywhere, even after their use, so whatever lacks
// them waits in a spool until the end.
#ifndef TRACED_FORMATS_PERFETTO_PERFETTO_H
#define TRACED_FORMATS_PERFETTO_PERFETTO_H

#include "formats/reader.h"

bool perfetto_recognise(const Head *head);
bool perfetto_read(const Reading *reading);

#endif
