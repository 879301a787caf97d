// What the encoder and the decoder of a chunk of details agree on. docs/store.md describes the
// format.
#ifndef TRACED_STORE_TRACEFILE_DETAILS_LAYOUT_H
#define TRACED_STORE_TRACEFILE_DETAILS_LAYOUT_H

#include "base/text.h"

// Starts a chunk of columns. At the start of a chunk of rows, it would announce an impossible size.
#define DETAILS_COLUMNS_MARK TEXT("\xFF\xFF\xFF\xFF")

// Every chunk has these columns, and then one for each key.
enum { DETAILS_THREAD_TS, DETAILS_THREAD_DUR, DETAILS_WHOLE_JSON, DETAILS_FIRST_KEY };

enum { MAX_DETAILS_COLUMNS = 1024, MAX_DETAILS_MEMBERS = 255 };

// In a column of JSON, a value's code has its lowest bit set for a text. The other bits are a
// text's number (0 for a new one, which follows), or the zigzagged difference from the previous
// integer.
enum { DETAILS_TEXT_BIT = 1 };

// A larger integer is stored as text, so that any difference leaves room for DETAILS_TEXT_BIT.
#define MAX_DETAILS_INTEGER ((INT64_C(1) << 61) - 1)

#endif
