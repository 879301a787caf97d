// The table of formats that traced reads, and format detection. A format is recognised by a file's
// content, never by its name. Formats are static, so there is nothing to free.
#ifndef TRACED_FORMATS_FORMATS_H
#define TRACED_FORMATS_FORMATS_H

#include "formats/reader.h"

// A format's name and its reader. reader.h describes the two functions.
typedef struct {
  const char *name;
  bool (*recognise)(const Head *head);
  bool (*read)(const Reading *reading);
} Format;

// Finds the format, and advances `input` to where its reader starts: past byte-order marks and,
// with a warning, past a program's output before a JSON profile. If no format matches, returns NULL
// with an error that says what kind of file it is.
const Format *format_detect(Window *input, Warnings *warnings, Error *error);

// Whether `head` is in one of the formats, and source code would not look the same.
bool format_is_unlike_code(const Head *head);

// Whether `input` starts like a format that can have addresses. It consumes nothing.
bool format_may_use_symbols(Window *input, Error *error);

// Runs the format's reader. Also fails if the input holds nothing usable.
bool format_read(const Format *format, const Reading *reading);

#endif
