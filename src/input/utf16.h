// Converts UTF-16, which PowerShell's `>` writes, to UTF-8. It may have either byte order, with or
// without a byte-order mark. input/decoder.h says who owns what.
#ifndef TRACED_INPUT_UTF16_H
#define TRACED_INPUT_UTF16_H

#include "input/decoder.h"

bool is_utf16(Text head);
Stream *utf16_open(Window *packed, Warnings *warnings, Error *error);

#endif
