// The formats that traced reads. Each is recognised by content, never by a file's name.
#ifndef TRACED_FORMATS_FORMATS_H
#define TRACED_FORMATS_FORMATS_H

#include "formats/reader.h"

// As described in reader.h.
typedef struct {
  const char *name;
  bool (*recognise)(const Head *head);
  bool (*read)(const Reading *reading);
} Format;

// Skips a byte-order mark. If no format fits, the error says what the file is.
const Format *format_detect(Window *input, Error *error);

// Fails if nothing in the input is usable.
bool format_read(const Format *format, const Reading *reading);

#endif
