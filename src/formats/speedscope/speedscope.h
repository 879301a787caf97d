// Reads speedscope's own JSON format: evented and sampled profiles that share one list of frames.
// The other formats that speedscope imports are not this reader's concern.
//
// The format is specified by src/lib/file-format-spec.ts in github.com/jlfwong/speedscope.
//
// speedscope.c parses the file and spools each profile. profile.c then replays a profile to the
// builder. speedscope_read frees all that it allocates.
#ifndef TRACED_FORMATS_SPEEDSCOPE_SPEEDSCOPE_H
#define TRACED_FORMATS_SPEEDSCOPE_SPEEDSCOPE_H

#include "formats/reader.h"

bool speedscope_recognise(const Head *head);
bool speedscope_read(const Reading *reading);

#endif
