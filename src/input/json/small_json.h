// Reads small JSON objects that are whole in memory: request bodies, sidecars and summaries.
// Nothing here allocates or owns memory, so a lack of memory never passes for a missing member.
//
//     Text object = small_json_parse(buffer_text(&padded));
//     char name[64];
//     if (!small_json_string(small_json_get(object, "name"), name, sizeof name).data) ...
//
// A value is its own JSON text, inside the parsed text. NO_TEXT is a missing value, and every
// function that takes a value accepts it.
#ifndef TRACED_INPUT_JSON_SMALL_JSON_H
#define TRACED_INPUT_JSON_SMALL_JSON_H

#include "base/text.h"

// Returns the object without the white space around it, or NO_TEXT unless `text` is exactly one
// object in strict JSON. It also refuses \u0000, integers that do not fit in 64 bits, and values
// more than 2,048 levels deep. `text` must be followed by the zero bytes of buffer_pad.
Text small_json_parse(Text text);

// The value of the last member called `name`. `name` must be shorter than 60 bytes.
Text small_json_get(Text object, const char *name);

// NO_TEXT unless the member is an array.
Text small_json_get_array(Text object, const char *name);

// 0 unless the member is an integer.
int64_t small_json_get_integer(Text object, const char *name);

// Decodes a string into `out`, ends it with a NUL, and returns it. A string that does not fit is
// cut after a whole character. Any other value leaves `out` empty and returns NO_TEXT.
Text small_json_string(Text value, char *out, size_t capacity);

#endif
