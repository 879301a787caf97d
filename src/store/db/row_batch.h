// Buffers rows for one table, with copies of their texts, so that they can be inserted together
// later. A RowBatch starts zeroed except for `table` and `columns`. Its owner calls row_batch_free.
#ifndef TRACED_STORE_DB_ROW_BATCH_H
#define TRACED_STORE_DB_ROW_BATCH_H

#include "base/buffer.h"
#include "store/db/inserter.h"

typedef struct {
  const char *table;  // as for inserter_add
  size_t columns;
  Buffer values;  // Value, row after row
  Buffer texts;   // the bytes of all text and blob values, in order
} RowBatch;

// `row` has a value for each column.
bool row_batch_add(RowBatch *batch, const Value *row, Error *error);

static inline size_t row_batch_size(const RowBatch *batch) {
  return batch->values.size + batch->texts.size;
}

bool row_batch_insert(RowBatch *batch, Inserter *inserter, Error *error);

void row_batch_free(RowBatch *batch);

#endif
