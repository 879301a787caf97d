// Reads Java Flight Recorder files of format 1 and 2, as OpenJDK 8u262 and later and async-profiler
// write them. A file is a sequence of chunks. Each has its own metadata, which describes every type
// of event and constant, and its own pools of constants, which mostly follow the events that use
// them.
//
// There is no specification. The format is defined by the JDK's parser, in openjdk/jdk:
// src/jdk.jfr/share/classes/jdk/jfr/internal/consumer/.
//
// chunk.c takes a chunk apart, metadata.c reads its types, and values.c decodes what those
// describe. events.c then decides what each event becomes, with threads.c, stacks.c and args.c.
// jfr_read frees all that it allocates.
#ifndef TRACED_FORMATS_JFR_JFR_H
#define TRACED_FORMATS_JFR_JFR_H

#include "formats/reader.h"

bool jfr_recognise(const Head *head);
bool jfr_read(const Reading *reading);

#endif
