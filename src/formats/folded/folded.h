// Folded stacks: on each line, frames from the root joined by semicolons, then a count.
#ifndef TRACED_FORMATS_FOLDED_FOLDED_H
#define TRACED_FORMATS_FOLDED_FOLDED_H

#include "formats/reader.h"

bool folded_recognise(const Head *head);
bool folded_read(const Reading *reading);

#endif
