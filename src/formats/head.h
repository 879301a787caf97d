// The first bytes of a file, from which its format is recognised. A Head points into the caller's
// text and owns nothing.
#ifndef TRACED_FORMATS_HEAD_H
#define TRACED_FORMATS_HEAD_H

#include "input/stream.h"

enum { HEAD_SIZE = 1 << 20, MAX_HEAD_MEMBERS = 128 };

typedef struct {
  Text bytes;     // lies in a Window, so scanners may read past its end
  bool is_whole;  // `bytes` is the whole file

  // If the file starts with a JSON object: the top-level members that begin within `bytes`. The
  // last value may be truncated.
  size_t member_count;
  Text keys[MAX_HEAD_MEMBERS];
  Text values[MAX_HEAD_MEMBERS];
} Head;

void head_open(Head *head, Text bytes, bool is_whole);

// Opens the head of what `input` has not consumed yet. It is valid until the window is next filled.
bool head_fill(Head *head, Window *input, Error *error);

// Returns a top-level member's value, or NO_TEXT. The value may be truncated or malformed, so do
// not pass it to input/json/scan.h.
Text head_member(const Head *head, const char *key);

// Whether the member's value starts with `start`, ignoring white space. A # in `start` matches a
// digit or a minus sign.
bool head_member_starts(const Head *head, const char *key, const char *start);

// Whether the member's value has `inner_key` as a key, at any depth.
bool head_member_holds(const Head *head, const char *key, const char *inner_key);

// Returns `bytes` without the partial line at its end, if the file continues there.
Text head_lines(const Head *head);

// Returns the size of the JSON object or array that `text` starts with, or 0 if it does not close.
// Its contents need not be valid.
size_t bracketed_size(Text text);

#endif
