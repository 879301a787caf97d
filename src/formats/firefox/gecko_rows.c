#include "formats/firefox/gecko_rows.h"

static void add_pending_rows(GeckoRows *rows) {
  SpoolCursor pending = spool_read(&rows->pending, (SpoolPart){0, spool_position(&rows->pending)});
  for (Text row; (row = spool_get_text(&pending)).data;) gecko_rows_add(rows, row);
  spool_cursor_free(&pending);
  spool_free(&rows->pending);
}

void gecko_rows_set_schema(GeckoRows *rows, Text schema) {
  if (!json_is_object(schema)) return;
  for (size_t i = 0; rows->fields[i].key; i++) {
    const FirefoxField *field = &rows->fields[i];
    int64_t position;
    if (json_scaled_integer(json_member(schema, text_of(field->key)), 0, &position) &&
        position >= 0 && position < MAX_CELLS) {
      column_begin(field->column, &rows->spools[i]);
      rows->columns[position] = field->column;
      rows->width = max_size(rows->width, (size_t)position + 1);
    }
  }
  rows->has_schema = true;
  add_pending_rows(rows);
}

void gecko_rows_add(GeckoRows *rows, Text row) {
  if (!rows->has_schema) {
    spool_put_text(&rows->pending, row);
    return;
  }
  columns_add_row(rows->columns, rows->width, row);
}
