// Chrome trace events, as PyTorch, VizTracer, clang, Node.js and browsers write them.
#ifndef TRACED_FORMATS_CHROME_CHROME_H
#define TRACED_FORMATS_CHROME_CHROME_H

#include "formats/reader.h"

bool chrome_recognise(const Head *head);

// Whether a file of no known format is worth searching for events.
bool chrome_may_hide_events(const Head *head);

bool chrome_read(const Reading *reading);

#endif
