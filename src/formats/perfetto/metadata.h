// Reads the packets that describe the recording as a whole. Nothing here owns memory.
#ifndef TRACED_FORMATS_PERFETTO_METADATA_H
#define TRACED_FORMATS_PERFETTO_METADATA_H

#include "formats/perfetto/file.h"
#include "formats/perfetto/packet.h"

// False if the packet is of no such kind.
bool perfetto_read_metadata(PerfettoFile *file, const PerfettoPacket *packet);

#endif
