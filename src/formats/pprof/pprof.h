// Reads pprof's protobuf format, which Go and many other profilers write. It does not symbolize or
// demangle, and does not read the older text and gperftools formats.
//
// The format is specified by proto/profile.proto in github.com/google/pprof.
//
// file.c splits the file into spooled messages. samples.c replays the samples, with the help of
// metrics.c, labels.c and locations.c, which uses drop_frames.c and names.c. pprof.c recognises the
// format and stores the metadata. pprof_read frees all that it allocates.
#ifndef TRACED_FORMATS_PPROF_PPROF_H
#define TRACED_FORMATS_PPROF_PPROF_H

#include "formats/reader.h"

// The category of a frame that was inlined into its caller.
#define PPROF_INLINE_CATEGORY "inline"

bool pprof_recognise(const Head *head);
bool pprof_read(const Reading *reading);

#endif
