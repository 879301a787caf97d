#include "export/top_rows.h"

bool top_write(Top *top, RowFormat format, bool summarize, Buffer *out, Error *error) {
  Buffer summary = {0};
  if (summarize) {
    profile_summary_json(&top->profile, &summary);
    buffer_printf(&summary, "\"row_count\":%zu,", top->unlimited);
  }
  RowWriter writer = {format, .members = buffer_text(&summary)};
  Value cells[MOST_TOP_COLUMNS];
  rows_write(&writer, cells, top_header(top, cells), out);
  for (size_t i = 0; i < top_row_count(top); i++) {
    rows_write(&writer, cells, top_row(top, i, cells), out);
  }
  rows_finish(&writer, NULL, out);
  rows_free(&writer);
  bool ok = buffer_check(&summary, error) && buffer_check(out, error);
  buffer_free(&summary);
  return ok;
}
