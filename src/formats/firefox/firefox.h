// The Firefox Profiler's processed format, which samply and FunctionTrace write too, and its Gecko
// format. They are one reader, because a file's start need not say which it is.
#ifndef TRACED_FORMATS_FIREFOX_FIREFOX_H
#define TRACED_FORMATS_FIREFOX_FIREFOX_H

#include "formats/reader.h"

bool firefox_recognise(const Head *head);
bool firefox_read(const Reading *reading);

#endif
