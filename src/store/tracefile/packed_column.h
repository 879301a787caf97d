// One column of one page of a packed table, and its stored form. A zeroed PackedColumn is empty,
// and its owner calls packed_column_free.
#ifndef TRACED_STORE_TRACEFILE_PACKED_COLUMN_H
#define TRACED_STORE_TRACEFILE_PACKED_COLUMN_H

#include "store/tracefile/column_codec.h"
#include "store/tracefile/layout.h"

typedef struct {
  int64_t *numbers;        // by row: an integer, a double's bits or a TextPosition; 0 for NULL
  uint8_t *types;          // by row: a ValueType
  bool has_only_integers;  // and NULLs
  Buffer texts;
  int64_t last_text;  // the TextPosition of the text that was set last
  Buffer memory;      // of `numbers` and `types`
} PackedColumn;

// Where a text lies in its column's `texts`: the start in the high 32 bits, the size in the low.
typedef int64_t TextPosition;

static inline Text text_at(const Buffer *texts, TextPosition position) {
  return (Text){buffer_text(texts).data + (position >> 32), (uint32_t)position};
}

// Returns NO_TEXT unless the row holds a text.
static inline Text packed_text(const PackedColumn *column, size_t row) {
  return column->types[row] == VALUE_TEXT ? text_at(&column->texts, column->numbers[row]) : NO_TEXT;
}

static inline Value packed_value(const PackedColumn *column, size_t row) {
  ValueType type = column->types[row];
  if (type == VALUE_TEXT) return text_value(packed_text(column, row));
  return (Value){type, .integer = column->numbers[row]};  // also the bits of `real`
}

// Makes room for PAGE_ROWS rows, and forgets the texts.
bool packed_column_reset(PackedColumn *column, Error *error);

// Only for packed_column_set.
bool packed_column_set_other(PackedColumn *column, size_t row, const Value *value, Error *error);

// Rows must be set in order. A text is copied, and a blob is taken for a text.
static inline bool packed_column_set(PackedColumn *column, size_t row, const Value *value,
                                     Error *error) {
  if (value->type > VALUE_INTEGER) return packed_column_set_other(column, row, value, error);
  column->types[row] = (uint8_t)value->type;
  column->numbers[row] = value->type == VALUE_INTEGER ? value->integer : 0;
  return true;
}

// The blobs of a row of _pages.
enum { BLOB_TYPES, BLOB_NUMBERS, BLOB_TEXTS, BLOBS_IN_COLUMN };

// Replaces the contents of `blobs` with the first `count` rows. Afterwards the column can only be
// reset or freed.
bool packed_column_encode(PackedColumn *column, size_t count, Codec *codec,
                          Buffer blobs[static BLOBS_IN_COLUMN], Error *error);

// Safe on damaged blobs.
bool packed_column_decode(PackedColumn *column, size_t count, Codec *codec,
                          const Text blobs[static BLOBS_IN_COLUMN], Error *error);

void packed_column_free(PackedColumn *column);

#endif
