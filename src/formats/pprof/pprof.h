// pprof's profile.proto, which Go and many other profilers write.
#ifndef TRACED_FORMATS_PPROF_PPROF_H
#define TRACED_FORMATS_PPROF_PPROF_H

#include "formats/reader.h"

bool pprof_recognise(const Head *head);
bool pprof_read(const Reading *reading);

#endif
