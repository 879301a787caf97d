// Unpacks the packets that a packet holds, compressed with zlib (RFC 1950) or zstd. A
// PerfettoUnpacker starts zeroed except for `file`, and its owner calls perfetto_unpacker_free.
#ifndef TRACED_FORMATS_PERFETTO_COMPRESSED_H
#define TRACED_FORMATS_PERFETTO_COMPRESSED_H

#include <zstd.h>

#include "formats/perfetto/file.h"
#include "formats/perfetto/packet.h"
#include "input/compression/inflater.h"
#include "input/compression/unpacked_size.h"

typedef struct {
  PerfettoFile *file;
  Inflater *inflater;
  ZSTD_DCtx *zstd;
  Buffer unpacked;
  UnpackedSize total;
} PerfettoUnpacker;

// Sets `trace` to a Trace message, which is valid until the next call. If the data is damaged or
// too large, this warns and returns false, and `trace` has what could be unpacked.
bool perfetto_unpack(PerfettoUnpacker *unpacker, const PerfettoPacket *packet, Text *trace);

void perfetto_unpacker_free(PerfettoUnpacker *unpacker);

#endif
