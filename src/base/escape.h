// Writes text so that it stays text where it is going. Invalid UTF-8 becomes U+FFFD everywhere.
// Each function appends to the caller's buffer.
#ifndef TRACED_BASE_ESCAPE_H
#define TRACED_BASE_ESCAPE_H

#include "base/buffer.h"
#include "base/value.h"

// Changes nothing else.
void escape_invalid_utf8(Buffer *out, Text text);

// A quoted JSON string, or null for NO_TEXT.
void escape_json(Buffer *out, Text text);

// One CSV field. Text that a spreadsheet would run as a formula gets a leading apostrophe.
void escape_csv(Buffer *out, Text text);

// One line with control characters spelled out, as in \n and \x1b.
void escape_terminal(Buffer *out, Text text);

// The same, for XML's text and attributes.
void escape_xml(Buffer *out, Text text);

// The same, for a name in a folded stack: a semicolon becomes a colon.
void escape_folded(Buffer *out, Text text);

// Any value as JSON: integers exactly, reals in their shortest exact form, blobs as hex strings.
void escape_json_value(Buffer *out, Value value);

// {"code", "message"}
void escape_json_error(Buffer *out, const Error *error);

#endif
