// V8's .cpuprofile and .heapprofile, as Node.js and browsers write them. One reader serves both.
#ifndef TRACED_FORMATS_V8_V8_H
#define TRACED_FORMATS_V8_V8_H

#include "formats/reader.h"

bool v8_recognise_heap(const Head *head);

// Also true of a heap profile, so ask for that first.
bool v8_recognise_cpu(const Head *head);

bool v8_read(const Reading *reading);

#endif
