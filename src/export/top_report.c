#include "export/top_report.h"

#include <stdio.h>

#include "base/display_width.h"
#include "base/escape.h"
#include "export/gate_report.h"

enum { TABLE_WIDTH_WITHOUT_TERMINAL = 160, TEXT_WIDTH_WITHOUT_TERMINAL = 100 };

// The drop order 1 is left for a column that the caller adds.
static const FittedColumn NAME = {"name", .wanted_width = 28};
static const FittedColumn PATH = {"file", 16, 4};
static const FittedColumn MODULE = {"module", 16, 4};
static const FittedColumn LINE = {"line", 0, 4};
static const FittedColumn SELF = {.name = "self"};
static const FittedColumn SELF_SHARE = {"self%", 0, 6};
static const FittedColumn TOTAL = {.name = "total"};
static const FittedColumn TOTAL_SHARE = {"total%", 0, 5};
static const FittedColumn COUNT = {"count", 0, 2};
static const FittedColumn SELF_CHANGE = {.name = "self"};
static const FittedColumn TOTAL_CHANGE = {"total", 0, 3};
static const FittedColumn PERCENT_CHANGE = {.name = "change"};
static const FittedColumn BASE_TOTAL = {"base", 0, 5};
static const FittedColumn NEW_TOTAL = {"new", 0, 5};
static const FittedColumn STATUS = {.name = "gate"};

FittedTable top_report_table(const Selection *selection, RowFormat format, size_t terminal_width) {
  size_t width =
      terminal_width && format == ROWS_TABLE ? terminal_width : TABLE_WIDTH_WITHOUT_TERMINAL;
  return (FittedTable){format, .width = selection->wide ? SIZE_MAX : width};
}

static QuantityText format_share(Amount part, Amount whole) {
  QuantityText share = {""};
  if (whole == 0) return share;
  double percent = (double)(100 * part / fabsl(whole));
  if (percent > 0 && percent < 0.05) return (QuantityText){"<0.1%"};
  snprintf(share.text, sizeof share.text, fabs(percent) < 1e9 ? "%.1f%%" : "%.1e%%", percent);
  return share;
}

static QuantityText format_difference(Amount difference, const char *unit) {
  QuantityText amount = format_amount(difference, unit);
  if (difference > 0) {
    memmove(amount.text + 1, amount.text, sizeof amount.text - 1);
    *amount.text = '+';
  }
  return amount;
}

static void add_cell(ReportRow *row, const FittedColumn *column, Value cell) {
  row->columns[row->count] = column;
  row->cells[row->count++] = cell;
}

// `exact` is the same figure as top_row gives it, which is NULL if it is unknown.
static void add_figure(ReportRow *row, const FittedColumn *column, Value exact,
                       QuantityText figure) {
  row->figures[row->count] = figure;
  add_cell(row, column,
           exact.type == VALUE_NULL ? exact : string_value(row->figures[row->count].text));
}

void top_report_row(Top *top, const Gate *gate, size_t index, ReportRow *row) {
  enum { NAME_CELL, FILE_CELL, SELF_CELL, TOTAL_CELL, COUNT_CELL };
  Value cells[MAX_TOP_COLUMNS];
  size_t cell_count = top_row(top, index, cells);
  if (top_selection(top)->definitions) cell_count -= DEFINITION_COLUMNS;
  Value self = cells[SELF_CELL];
  Value total = cells[TOTAL_CELL];
  Value count = cells[COUNT_CELL];
  const char *unit = profile_metric(&top->profile)->unit;
  ItemId item = top_item(top, index);
  Tally new = tallies_get(&top->sums[NEW], item);
  Tally base = tallies_get(&top->sums[BASE], item);

  row->count = 0;
  add_cell(row, &NAME, cells[NAME_CELL]);
  add_cell(row, &PATH, cells[FILE_CELL]);
  if (top_selection(top)->wide) {
    Value line = cells[cell_count - 1];
    QuantityText number;
    snprintf(number.text, sizeof number.text, "%lld", (long long)line.integer);
    add_cell(row, &MODULE, cells[cell_count - 2]);
    add_figure(row, &LINE, line, number);
  }
  if (top->profile.side_count > BASE) {
    add_figure(row, &SELF_CHANGE, self, format_difference(new.self - base.self, unit));
    add_figure(row, &TOTAL_CHANGE, total, format_difference(new.total - base.total, unit));
    add_figure(row, &PERCENT_CHANGE, total, format_change(gate, base.total, new.total));
    add_figure(row, &BASE_TOTAL, total, format_amount(base.total, unit));
    add_figure(row, &NEW_TOTAL, total, format_amount(new.total, unit));
    add_figure(row, &COUNT, count, format_difference(amount_of(count), "count"));
  } else {
    Amount whole = profile_tally(&top->profile, NEW, 0).total;
    add_figure(row, &SELF, self, format_amount(new.self, unit));
    add_figure(row, &SELF_SHARE, self, format_share(new.self, whole));
    add_figure(row, &TOTAL, total, format_amount(new.total, unit));
    add_figure(row, &TOTAL_SHARE, total, format_share(new.total, whole));
    add_figure(row, &COUNT, count, format_amount(amount_of(count), "count"));
  }
  if (gate->is_on) {
    GateStatus status = gate_row_status(gate, top, item);
    add_cell(row, &STATUS,
             string_value(status == GATE_FAILED ? "FAILED" : gate_status_name(status)));
  }
}

static void add_text(Buffer *out, const char *text, RowFormat format) {
  (format == ROWS_MARKDOWN ? escape_markdown : escape_terminal)(out, text_of(text));
}

// Writes `words`, and empties it.
static void write_paragraph(Buffer *words, size_t width, Buffer *out) {
  display_wrap(out, buffer_text(words), 0, width);
  out->failed |= words->failed;
  words->size = 0;
}

static void write_outcome(const Top *top, const Gate *gate, RowFormat format, size_t width,
                          Buffer *out) {
  bool is_markdown = format == ROWS_MARKDOWN;
  Buffer words = {0};
  gate_describe(gate, top, is_markdown ? "**" : "", &words);
  if (gate->base) {
    buffer_add(&words, TEXT(" The base is "));
    add_text(&words, gate->base->name, format);
    buffer_printf(&words, " (%s), recorded %s.", gate->base->id.text,
                  entry_recorded(gate->base).text);
  }
  write_paragraph(&words, width, out);
  GateWarnings warnings = gate_warnings(gate, top);
  for (size_t i = 0; i < warnings.count; i++) {
    buffer_printf(&words, is_markdown ? "\n**Warning:** %s" : "Warning: %s", warnings.texts[i]);
    write_paragraph(&words, width, out);
  }
  buffer_add_char(out, '\n');
  buffer_free(&words);
}

void top_report_metric(const Metric *metric, RowFormat format, Buffer *out) {
  add_text(out, metric->name, format);
  if (!amount_shows_unit(metric->unit) && strcmp(metric->unit, "count") != 0) {
    buffer_add(out, TEXT(" in "));
    add_text(out, metric->unit, format);
  }
}

static void write_summary(const Top *top, RowFormat format, size_t width, Buffer *out) {
  Buffer words = {0};
  top_report_metric(profile_metric(&top->profile), format, &words);
  profile_summary_figures(&top->profile, true, &words);
  if (top_selection(top)->normalize) buffer_add(&words, TEXT("; normalized"));
  top_describe_limit(top, &words);
  write_paragraph(&words, width, out);
  buffer_free(&words);
}

void top_report(Top *top, const Gate *gate, RowFormat format, size_t terminal_width, Buffer *out) {
  size_t width = format == ROWS_MARKDOWN ? SIZE_MAX
                 : terminal_width        ? terminal_width
                                         : TEXT_WIDTH_WITHOUT_TERMINAL;
  if (gate->is_on) write_outcome(top, gate, format, width, out);
  FittedTable table = top_report_table(top_selection(top), format, terminal_width);
  for (size_t i = 0; i < top_row_count(top); i++) {
    ReportRow row;
    top_report_row(top, gate, i, &row);
    fitted_table_add_row(&table, row.columns, row.cells, row.count);
  }
  fitted_table_write(&table, out);
  fitted_table_free(&table);
  write_summary(top, format, width, out);
}
