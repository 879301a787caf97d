// Measures UTF-8 text in the columns of a terminal, where a wide character takes two and a
// combining one none. The text must have no control characters. Nothing here owns memory.
#ifndef TRACED_BASE_DISPLAY_WIDTH_H
#define TRACED_BASE_DISPLAY_WIDTH_H

#include "base/buffer.h"

size_t display_width(Text text);

// The longest start, or end, of `text` that has whole characters and is at most `width` wide.
Text display_start(Text text, size_t width);
Text display_end(Text text, size_t width);

// Appends `text` as lines of at most `width`, broken at spaces. The first line is taken to start at
// column `indent`, and the others are indented to it.
void display_wrap(Buffer *out, Text text, size_t indent, size_t width);

#endif
