// Says what a file is that traced does not read, and what to do about it. The texts are static,
// and complete "the file is ...".
#ifndef TRACED_FORMATS_REFUSALS_H
#define TRACED_FORMATS_REFUSALS_H

#include "base/text.h"

// NULL unless `head`, the file's start, is of a known kind.
const char *describe_known_file(Text head);

const char *describe_unknown_file(Text head);

// Most of its lines end in a number, as folded stacks do.
bool is_callgrind(Text head);

#endif
