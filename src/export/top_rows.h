// Formats the result of top_build as a table, CSV or JSON, in the caller's buffer.
#ifndef TRACED_EXPORT_TOP_ROWS_H
#define TRACED_EXPORT_TOP_ROWS_H

#include "analysis/top.h"
#include "export/rows.h"

// With `summarize`, JSON also gets the profile's summary and "row_count", the number of rows before
// the limit.
bool top_write(Top *top, RowFormat format, bool summarize, Buffer *out, Error *error);

#endif
