// Describes a file that traced cannot read, and says what the user can do about it. Descriptions
// are static strings that complete the sentence "the file is ...". `head` is the start of the file.
#ifndef TRACED_FORMATS_REFUSALS_H
#define TRACED_FORMATS_REFUSALS_H

#include "base/text.h"

// Returns NULL unless the file is of a known kind, such as HTML or perf.data.
const char *describe_known_file(Text head);

// Says only whether the file is text or binary.
const char *describe_unknown_file(Text head);

// The folded reader needs this test too: most lines of a callgrind profile end in a number, so it
// would pass for folded stacks.
bool is_callgrind(Text head);

#endif
