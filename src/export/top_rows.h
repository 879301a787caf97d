// Writes a finished `top` as rows, to the caller's buffer.
#ifndef TRACED_EXPORT_TOP_ROWS_H
#define TRACED_EXPORT_TOP_ROWS_H

#include "analysis/top.h"
#include "export/rows.h"

// With `summarize`, JSON also says what was added up, and how many rows there are in all.
bool top_write(Top *top, RowFormat format, bool summarize, Buffer *out, Error *error);

#endif
