#include "base/row_spool.h"

static bool has_bytes(Value value) { return value.type == VALUE_TEXT || value.type == VALUE_BLOB; }

void row_spool_put(Spool *spool, const Value *cells, size_t count) {
  spool_put(spool, (int64_t)count);
  for (const Value *cell = cells; cell < cells + count; cell++) {
    spool_put(spool, cell->type);
    if (has_bytes(*cell)) {
      spool_put_text(spool, cell->text);
    } else if (cell->type != VALUE_NULL) {
      spool_put(spool, cell->integer);  // or the bits of a real
    }
  }
}

RowCursor row_spool_read(const Spool *spool) {
  return (RowCursor){.cursor = spool_read(spool, (SpoolPart){0, spool_position(spool)})};
}

static bool reserve_cells(RowCursor *rows, size_t count) {
  if (!buffer_zero_extend(&rows->values, (count + 1) * sizeof(Value))) {
    return FAIL_MEMORY(rows->cursor.spool->error);
  }
  rows->cells = BUFFER_ITEMS(Value, &rows->values);
  rows->count = count;
  return true;
}

bool row_cursor_next(RowCursor *rows) {
  SpoolCursor *cursor = &rows->cursor;
  Error *error = cursor->spool->error;
  if (!spool_has_more(cursor) || !reserve_cells(rows, (size_t)spool_get(cursor))) return false;
  // A cursor keeps only its last text, so the row's texts are copied.
  rows->texts.size = 0;
  for (Value *cell = rows->cells; cell < rows->cells + rows->count; cell++) {
    *cell = (Value){.type = (ValueType)spool_get(cursor)};
    if (has_bytes(*cell)) {
      cell->text = spool_get_text(cursor);
      buffer_add(&rows->texts, cell->text);
    } else if (cell->type != VALUE_NULL) {
      cell->integer = spool_get(cursor);
    }
  }
  if (!buffer_check(&rows->texts, error) || error_occurred(error)) return false;
  const char *text = buffer_text(&rows->texts).data;
  for (Value *cell = rows->cells; cell < rows->cells + rows->count; cell++) {
    if (!has_bytes(*cell)) continue;
    cell->text.data = text;
    text += cell->text.size;
  }
  return true;
}

bool row_cursor_prepend(RowCursor *rows, const Value *cells, size_t count) {
  size_t own_count = rows->count;
  if (!reserve_cells(rows, own_count + count)) return false;
  memmove(rows->cells + count, rows->cells, own_count * sizeof(Value));
  if (count) memcpy(rows->cells, cells, count * sizeof(Value));
  return true;
}

void row_cursor_free(RowCursor *rows) {
  spool_cursor_free(&rows->cursor);
  BUFFERS_FREE(&rows->values, &rows->texts);
}
