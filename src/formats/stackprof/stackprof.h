// Ruby's stackprof: the Marshal dump that it writes, and the same hash as JSON.
#ifndef TRACED_FORMATS_STACKPROF_STACKPROF_H
#define TRACED_FORMATS_STACKPROF_STACKPROF_H

#include "formats/reader.h"

bool stackprof_recognise(const Head *head);
bool stackprof_read(const Reading *reading);

#endif
