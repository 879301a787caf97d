#include "export/top_rows.h"

#include "export/gate_report.h"
#include "export/top_report.h"

// Keeps only the end of a long path, its most telling part, so that the numbers stay on screen.
static void shorten_path(Value *cell, Buffer *scratch) {
  enum { MAX_PATH_LENGTH = 44 };
  if (cell->type != VALUE_TEXT || cell->text.size <= MAX_PATH_LENGTH) return;
  Text end = text_after(cell->text, cell->text.size - MAX_PATH_LENGTH + strlen("..."));
  const char *slash = memchr(end.data, '/', end.size);
  if (!slash) return;
  scratch->size = 0;
  buffer_add(scratch, TEXT("..."));
  if (buffer_add(scratch, text_between(slash, end.data + end.size)))
    cell->text = buffer_text(scratch);
}

static void write_summary(const Top *top, const Gate *gate, Buffer *out) {
  JsonWriter json = json_writer(out);
  profile_summary_json(&top->profile, &json);
  json_put_int(&json, "row_count", (int64_t)top->unlimited);
  if (gate->is_on) gate_put_json(gate, top, &json);
}

// Each returns the new number of cells.
static size_t add_gate_header(Value *cells, size_t count) {
  cells[count++] = string_value("change_percent");
  cells[count++] = string_value("gate");
  return count;
}

static size_t add_gate_cells(const Top *top, const Gate *gate, ItemId item, Value *cells,
                             size_t count) {
  cells[count++] = change_percent(amounts_get(&top->sums[BASE].total, item),
                                  amounts_get(&top->sums[NEW].total, item));
  cells[count++] = string_value(gate_status_name(gate_row_status(gate, top, item)));
  return count;
}

bool top_write(Top *top, const TopOutput *output, Buffer *out, Error *error) {
  enum { GATE_COLUMNS = 2 };
  const Gate *gate = &output->gate;
  if (top_output_is_report(output)) {
    top_report(top, gate, output->format, output->terminal_width, out);
    return buffer_check(out, error);
  }
  Buffer summary = {0};
  if (output->summarize || gate->is_on) write_summary(top, gate, &summary);
  RowWriter writer = {output->format, .members = buffer_text(&summary)};
  Value cells[MAX_TOP_COLUMNS + GATE_COLUMNS];
  Buffer path = {0};
  bool shortens = output->format == ROWS_TABLE && !top_selection(top)->wide;
  size_t count = top_header(top, cells);
  rows_write(&writer, cells, gate->is_on ? add_gate_header(cells, count) : count, out);
  for (size_t i = 0; i < top_row_count(top); i++) {
    count = top_row(top, i, cells);
    if (shortens) shorten_path(&cells[1], &path);
    if (gate->is_on) count = add_gate_cells(top, gate, top_item(top, i), cells, count);
    rows_write(&writer, cells, count, out);
  }
  rows_finish(&writer, NULL, out);
  rows_free(&writer);
  bool ok = buffer_check(&summary, error) && buffer_check(&path, error) && buffer_check(out, error);
  BUFFERS_FREE(&summary, &path);
  return ok;
}
