#include "store/db/row_batch.h"

static bool has_bytes(const Value *value) {
  return value->type == VALUE_TEXT || value->type == VALUE_BLOB;
}

bool row_batch_add(RowBatch *batch, const Value *row, Error *error) {
  for (size_t i = 0; i < batch->columns; i++) {
    if (has_bytes(&row[i]) && !buffer_add(&batch->texts, row[i].text)) return FAIL_MEMORY(error);
  }
  return buffer_append(&batch->values, row, batch->columns * sizeof *row) || FAIL_MEMORY(error);
}

bool row_batch_insert(RowBatch *batch, Inserter *inserter, Error *error) {
  Value *values = BUFFER_ITEMS(Value, &batch->values);
  size_t count = BUFFER_COUNT(Value, &batch->values);
  // The values can point at their copies only now that `texts` has stopped growing and moving.
  const char *copy = batch->texts.data;
  for (size_t i = 0; i < count; i++) {
    if (!has_bytes(&values[i])) continue;
    values[i].text.data = copy;
    copy += values[i].text.size;
  }
  return inserter_add_rows(inserter, batch->table, values, batch->columns, count / batch->columns,
                           error);
}

void row_batch_free(RowBatch *batch) { BUFFERS_FREE(&batch->values, &batch->texts); }
