#include "export/top_rows.h"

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

bool top_write(Top *top, RowFormat format, bool summarize, Buffer *out, Error *error) {
  Buffer summary = {0};
  if (summarize) {
    JsonWriter json = json_writer(&summary);
    profile_summary_json(&top->profile, &json);
    json_put_int(&json, "row_count", (int64_t)top->unlimited);
  }
  RowWriter writer = {format, .members = buffer_text(&summary)};
  Value cells[MAX_TOP_COLUMNS];
  Buffer path = {0};
  bool shortens = format == ROWS_TABLE && !top->profile.sides[NEW].scope.selection->wide;
  rows_write(&writer, cells, top_header(top, cells), out);
  for (size_t i = 0; i < top_row_count(top); i++) {
    size_t count = top_row(top, i, cells);
    if (shortens) shorten_path(&cells[1], &path);
    rows_write(&writer, cells, count, out);
  }
  rows_finish(&writer, NULL, out);
  rows_free(&writer);
  bool ok = buffer_check(&summary, error) && buffer_check(&path, error) && buffer_check(out, error);
  BUFFERS_FREE(&summary, &path);
  return ok;
}
