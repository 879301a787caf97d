// Reads the Firefox Profiler's two JSON formats: the processed format, which samply, FunctionTrace
// and Vernier also write, and the Gecko format, which Firefox itself writes. One reader handles
// both, because the start of a file may not show which it is. It does not read the binary .jslb
// container, source maps, profiler overhead or JS tracer events, and does not symbolize.
//
// The formats are specified in github.com/firefox-devtools/profiler, by src/types/profile.ts and
// src/types/gecko-profile.ts. docs-developer/CHANGELOG-formats.md there lists their versions.
//
// The reader has two phases, and frees all that it allocates:
// 1. firefox.c, parser.c, meta.c and gecko_rows.c parse the file into a FirefoxProfile (profile.h),
//    whose tables are spooled columns (columns.h).
// 2. replay.c goes through the threads. stacks.c resolves a thread's indices, and samples.c,
//    calls.c, vernier.c and markers.c pass its rows to the builder.
#ifndef TRACED_FORMATS_FIREFOX_FIREFOX_H
#define TRACED_FORMATS_FIREFOX_FIREFOX_H

#include "formats/reader.h"

bool firefox_recognise(const Head *head);
bool firefox_read(const Reading *reading);

#endif
