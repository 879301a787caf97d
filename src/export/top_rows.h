// Formats the result of top_build as a table, CSV, JSON or Markdown, in the caller's buffer.
#ifndef TRACED_EXPORT_TOP_ROWS_H
#define TRACED_EXPORT_TOP_ROWS_H

#include "analysis/gate.h"
#include "export/rows.h"

typedef struct {
  RowFormat format;
  size_t terminal_width;  // 0 unless it goes to a terminal
  // JSON also gets the profile's summary and "row_count", the number of rows before the limit. With
  // a gate it always does.
  bool summarize;
  Gate gate;  // off, or already judged
} TopOutput;

// Whether the output is that of top_report.h, which has its own summary, instead of exact figures.
static inline bool top_output_is_report(const TopOutput *output) {
  return output->format == ROWS_MARKDOWN ||
         (output->format == ROWS_TABLE && (output->terminal_width || output->gate.is_on));
}

bool top_write(Top *top, const TopOutput *output, Buffer *out, Error *error);

#endif
