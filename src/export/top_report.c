#include "export/top_report.h"

#include <stdio.h>

#include "base/display_width.h"
#include "base/escape.h"
#include "export/gate_report.h"

enum { TABLE_WIDTH_WITHOUT_TERMINAL = 160, TEXT_WIDTH_WITHOUT_TERMINAL = 100 };

// The drop orders 1 and 2 are left for columns that a caller puts first.
static const FittedColumn NAME = {"name", .wanted_width = 28};
static const FittedColumn PATH = {"file", 16, 5};
static const FittedColumn MODULE = {"module", 16, 5};
static const FittedColumn LINE = {"line", 0, 5};
static const FittedColumn SELF = {.name = "self"};
static const FittedColumn SELF_SHARE = {"self%", 0, 7};
static const FittedColumn TOTAL = {.name = "total"};
static const FittedColumn TOTAL_SHARE = {"total%", 0, 6};
static const FittedColumn COUNT = {"count", 0, 3};
static const FittedColumn SELF_CHANGE = {"self", 0, 7};
static const FittedColumn TOTAL_CHANGE = {"total", 0, 4};
static const FittedColumn PERCENT_CHANGE = {.name = "change"};
static const FittedColumn BASE_TOTAL = {"base", 0, 6};
static const FittedColumn NEW_TOTAL = {"new", 0, 6};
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

// `cell` is the same figure as top_row gives it, which is NULL if it is unknown.
static void add_figure(FittedTable *table, const FittedColumn *column, Value cell,
                       QuantityText figure) {
  fitted_table_add(table, column, cell.type == VALUE_NULL ? NO_TEXT : text_of(figure.text));
}

static Text text_in(Value cell) { return cell.type == VALUE_TEXT ? cell.text : NO_TEXT; }

void top_report_row(Top *top, const Gate *gate, size_t index, FittedTable *table) {
  enum { NAME_CELL, FILE_CELL, SELF_CELL, TOTAL_CELL, COUNT_CELL };
  Value cells[MAX_TOP_COLUMNS];
  size_t cell_count = top_row(top, index, cells);
  Value self = cells[SELF_CELL];
  Value total = cells[TOTAL_CELL];
  Value count = cells[COUNT_CELL];
  const char *unit = profile_metric(&top->profile)->unit;
  ItemId item = top_item(top, index);
  Tally new = tallies_get(&top->sums[NEW], item);
  Tally base = tallies_get(&top->sums[BASE], item);

  fitted_table_add(table, &NAME, text_in(cells[NAME_CELL]));
  fitted_table_add(table, &PATH, text_in(cells[FILE_CELL]));
  if (top_selection(top)->wide) {
    Value line = cells[cell_count - 1];
    QuantityText number;
    snprintf(number.text, sizeof number.text, "%lld", (long long)line.integer);
    fitted_table_add(table, &MODULE, text_in(cells[cell_count - 2]));
    add_figure(table, &LINE, line, number);
  }
  if (top->profile.side_count > BASE) {
    add_figure(table, &SELF_CHANGE, self, format_difference(new.self - base.self, unit));
    add_figure(table, &TOTAL_CHANGE, total, format_difference(new.total - base.total, unit));
    add_figure(table, &PERCENT_CHANGE, total, format_change(gate, base.total, new.total));
    add_figure(table, &BASE_TOTAL, total, format_amount(base.total, unit));
    add_figure(table, &NEW_TOTAL, total, format_amount(new.total, unit));
    add_figure(table, &COUNT, count, format_difference(amount_of(count), "count"));
  } else {
    Amount whole = profile_tally(&top->profile, NEW, 0).total;
    add_figure(table, &SELF, self, format_amount(new.self, unit));
    add_figure(table, &SELF_SHARE, self, format_share(new.self, whole));
    add_figure(table, &TOTAL, total, format_amount(new.total, unit));
    add_figure(table, &TOTAL_SHARE, total, format_share(new.total, whole));
    add_figure(table, &COUNT, count, format_amount(amount_of(count), "count"));
  }
  if (gate->is_on) {
    GateStatus status = gate_row_status(gate, top, item);
    fitted_table_add(table, &STATUS,
                     text_of(status == GATE_FAILED ? "FAILED" : gate_status_name(status)));
  }
  fitted_table_end_row(table);
}

// Writes `words`, and empties it.
static void write_paragraph(Buffer *words, size_t width, Buffer *out) {
  display_wrap(out, buffer_text(words), 0, width);
  out->failed |= words->failed;
  words->size = 0;
}

static void write_outcome(const Top *top, const Gate *gate, bool is_markdown, size_t width,
                          Buffer *out) {
  Buffer words = {0};
  gate_describe(gate, top, is_markdown ? "**" : "", &words);
  if (gate->base) {
    buffer_add(&words, TEXT(" The base is "));
    (is_markdown ? escape_markdown : escape_terminal)(&words, text_of(gate->base->name));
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

static void write_summary(const Top *top, bool is_markdown, size_t width, Buffer *out) {
  const Metric *metric = profile_metric(&top->profile);
  Buffer words = {0};
  void (*escape)(Buffer *, Text) = is_markdown ? escape_markdown : escape_terminal;
  escape(&words, text_of(metric->name));
  if (!amount_shows_unit(metric->unit) && strcmp(metric->unit, "count") != 0) {
    buffer_add(&words, TEXT(" in "));
    escape(&words, text_of(metric->unit));
  }
  profile_summary_figures(&top->profile, true, &words);
  if (top_selection(top)->normalize) buffer_add(&words, TEXT("; normalized"));
  top_describe_limit(top, &words);
  write_paragraph(&words, width, out);
  buffer_free(&words);
}

void top_report(Top *top, const Gate *gate, RowFormat format, size_t terminal_width, Buffer *out) {
  bool is_markdown = format == ROWS_MARKDOWN;
  size_t width = is_markdown      ? SIZE_MAX
                 : terminal_width ? terminal_width
                                  : TEXT_WIDTH_WITHOUT_TERMINAL;
  if (gate->is_on) write_outcome(top, gate, is_markdown, width, out);
  FittedTable table = top_report_table(top_selection(top), format, terminal_width);
  for (size_t i = 0; i < top_row_count(top); i++) top_report_row(top, gate, i, &table);
  fitted_table_write(&table, out);
  fitted_table_free(&table);
  if (top_row_count(top)) buffer_add_char(out, '\n');
  write_summary(top, is_markdown, width, out);
}
