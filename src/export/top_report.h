// Writes the result of top_build for people, as a table that fits a width or as Markdown: with
// units, percentages and a summary. It appends to the caller's buffer, which the caller checks.
#ifndef TRACED_EXPORT_TOP_REPORT_H
#define TRACED_EXPORT_TOP_REPORT_H

#include "analysis/gate.h"
#include "base/quantity.h"
#include "export/fitted_table.h"

// Returns an empty table for the rows of `top`. `terminal_width` is 0 without a terminal.
FittedTable top_report_table(const Selection *selection, RowFormat format, size_t terminal_width);

// The cells of one row, as text or NULL. They point into the row and into its Top.
typedef struct {
  size_t count;
  const FittedColumn *columns[MAX_FITTED_COLUMNS];  // static, and the same for every row
  Value cells[MAX_FITTED_COLUMNS];
  QuantityText figures[MAX_FITTED_COLUMNS];
} ReportRow;

// The row is valid until the next call. `gate` may be off.
void top_report_row(Top *top, const Gate *gate, size_t index, ReportRow *row);

// Appends the metric's name, and its unit if the figures do not show that.
void top_report_metric(const Metric *metric, RowFormat format, Buffer *out);

// Writes the gate's outcome if it is on, the rows, and the summary.
void top_report(Top *top, const Gate *gate, RowFormat format, size_t terminal_width, Buffer *out);

#endif
