// speedscope's own format: evented and sampled profiles that share a list of frames.
#ifndef TRACED_FORMATS_SPEEDSCOPE_SPEEDSCOPE_H
#define TRACED_FORMATS_SPEEDSCOPE_SPEEDSCOPE_H

#include "formats/reader.h"

bool speedscope_recognise(const Head *head);
bool speedscope_read(const Reading *reading);

#endif
