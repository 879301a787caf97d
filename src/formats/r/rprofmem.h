// Reads the output of Rprofmem, R's allocation log. Each line has a size in bytes or "new page",
// then a stack. R records no times, frees or page sizes.
//
// The format is defined by the code that writes it: src/main/memory.c in R's source.
//
// rprofmem.c handles the sizes. stacks.c, which is shared with Rprof, reads the lines and parses
// their stacks. rprofmem_read frees all that it allocates.
#ifndef TRACED_FORMATS_R_RPROFMEM_H
#define TRACED_FORMATS_R_RPROFMEM_H

#include "formats/reader.h"

bool rprofmem_recognise(const Head *head);
bool rprofmem_read(const Reading *reading);

#endif
