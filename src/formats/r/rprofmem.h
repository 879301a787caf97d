// R's log of allocations, Rprofmem: a size or "new page", then a stack, on each line.
#ifndef TRACED_FORMATS_R_RPROFMEM_H
#define TRACED_FORMATS_R_RPROFMEM_H

#include "formats/reader.h"

bool rprofmem_recognise(const Head *head);
bool rprofmem_read(const Reading *reading);

#endif
