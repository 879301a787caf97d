// Escapes text from a trace, so that its destination cannot take it for markup or a command. Each
// function appends to the caller's buffer, and replaces invalid UTF-8 by U+FFFD.
#ifndef TRACED_BASE_ESCAPE_H
#define TRACED_BASE_ESCAPE_H

#include "base/buffer.h"

// Only replaces invalid UTF-8.
void escape_invalid_utf8(Buffer *out, Text text);

// A quoted JSON string. This is for base/json_writer.h, which other code uses instead.
void escape_json(Buffer *out, Text text);

// Copies finished JSON, with \u escapes for all that is not ASCII.
void escape_json_to_ascii(Buffer *out, Text json);

// One CSV field. Text that a spreadsheet would run as a formula gets a leading apostrophe.
void escape_csv(Buffer *out, Text text);

// The same without that apostrophe, for programs.
void escape_csv_unguarded(Buffer *out, Text text);

// One line with control characters spelled out, as in \n and \x1b.
void escape_terminal(Buffer *out, Text text);

// Like escape_terminal, as a code span for a table's cell or a sentence in GitHub's Markdown. Only
// there does GitHub leave @mentions, #references and URLs alone. Empty text adds nothing.
void escape_markdown(Buffer *out, Text text);

// Like escape_terminal, for XML's text and attributes.
void escape_xml(Buffer *out, Text text);

// Like escape_terminal, for a name in a folded stack: a semicolon becomes a colon.
void escape_folded(Buffer *out, Text text);

#endif
