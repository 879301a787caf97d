// The start of a file, from which its format is recognised. It points into the caller's text.
#ifndef TRACED_FORMATS_HEAD_H
#define TRACED_FORMATS_HEAD_H

#include "base/text.h"

enum { HEAD_SIZE = 1 << 20, MAX_HEAD_MEMBERS = 128 };

typedef struct {
  Text bytes;     // in a Window, so scanners may read past its end
  bool is_whole;  // the file has nothing more

  // If it starts a JSON object: the members that begin in it. The last value may be cut.
  size_t member_count;
  Text keys[MAX_HEAD_MEMBERS];
  Text values[MAX_HEAD_MEMBERS];
} Head;

void head_open(Head *head, Text bytes, bool is_whole);

// A member's value, or NO_TEXT. It may be cut or broken, so it is not for input/json/scan.h.
Text head_member(const Head *head, const char *key);

// Whether the member's value, leaving out white space, starts with `start`, in which # stands for
// a digit or minus.
bool head_member_starts(const Head *head, const char *key, const char *start);

// Whether the member's value has `inner_key` as a key, at any depth.
bool head_member_holds(const Head *head, const char *key, const char *inner_key);

// The complete lines.
Text head_lines(const Head *head);

#endif
