// Reads text a line at a time. The owner sets `input` and `warnings`, which are borrowed, zeroes
// the rest, and calls lines_free.
#ifndef TRACED_INPUT_LINES_H
#define TRACED_INPUT_LINES_H

#include "base/warnings.h"
#include "input/stream.h"

typedef struct {
  Window *input;
  Warnings *warnings;

  // The current line, valid until lines_next. It is UTF-8, without its LF or CRLF, and without
  // leading byte-order marks, which concatenated files have. Scanners may read BUFFER_PADDING bytes
  // past its end.
  Text line;
  int64_t offset;
  bool is_unterminated;  // the last line, with no line break: it may have been cut

  Buffer repaired;
} LineReader;

// Moves to the next line. False at the end and on failure. A line that is over the string size
// limit, or has lost bytes, is skipped with a warning.
bool lines_next(LineReader *reader, Error *error);

// Records a warning at the current line.
void lines_warn(const LineReader *reader, WarningKind kind);

// Removes the first line from `text`, and returns it without its LF or CRLF.
Text take_line(Text *text);

static inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

Text trim_blanks(Text text);

// Returns `text` if it is valid UTF-8. Otherwise warns, and returns a copy in `scratch` with U+FFFD
// for the invalid bytes.
Text repair_utf8(Text text, Buffer *scratch, Warnings *warnings, int64_t offset);

void lines_free(LineReader *reader);

#endif
