// Chrome's trace event format, as a row of the table in formats.h.
#ifndef TRACED_FORMATS_CHROME_H
#define TRACED_FORMATS_CHROME_H

#include "ingest/builder.h"
#include "input/stream.h"

bool chrome_recognise(Text head);
bool chrome_read(Window *input, Builder *builder, Warnings *warnings, Error *error);

#endif
