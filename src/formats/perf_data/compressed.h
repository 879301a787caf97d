// Unpacks the records of `perf record -z`. The contents of all compressed records are one zstd
// frame that never ends, and a record in it may continue in the next. Zero a Decompressor and set
// `reading`, which it borrows. The owner calls decompressor_free.
#ifndef TRACED_FORMATS_PERF_DATA_COMPRESSED_H
#define TRACED_FORMATS_PERF_DATA_COMPRESSED_H

#include <zstd.h>

#include "formats/perf_data/record.h"
#include "formats/reader.h"
#include "input/compression/unpacked_size.h"

typedef struct {
  const Reading *reading;
  ZSTD_DCtx *context;
  ZSTD_inBuffer input;
  int64_t offset;  // of the record that `input` is in
  Buffer output;
  size_t taken;  // of `output`
  bool is_damaged;
  UnpackedSize unpacked_size;
  BudgetId budget_id;
  size_t charged;  // to the budget, for the context
} Decompressor;

// Starts on a compressed record, which must stay valid until decompressor_next returns false.
void decompressor_feed(Decompressor *decompressor, Record compressed);

// Gives the next record, which is valid until the next call. Returns false if it needs more input,
// on failure, and from the first damage on, of which it warns.
bool decompressor_next(Decompressor *decompressor, Record *record);

// Whether the input so far ends in the middle of a record.
static inline bool decompressor_has_rest(const Decompressor *decompressor) {
  return !decompressor->is_damaged && decompressor->taken < decompressor->output.size;
}

void decompressor_free(Decompressor *decompressor);

#endif
