// Describes a file that traced cannot read, and says what the user can do about it. Descriptions
// are static strings that complete the sentence "the file is ...". `head` is the start of the file.
#ifndef TRACED_FORMATS_REFUSALS_H
#define TRACED_FORMATS_REFUSALS_H

#include "base/text.h"

// Returns NULL unless the file's first bytes show its kind, such as HTML or a 7z archive.
const char *describe_by_signature(Text head);

// Returns NULL unless the file's first lines show its kind, such as ftrace or Massif.
const char *describe_known_text(Text head);

// Says only whether the file is markup, other text or binary.
const char *describe_unknown_file(Text head);

bool is_plain_text(Text head);
bool starts_with_tag(Text head);

#endif
