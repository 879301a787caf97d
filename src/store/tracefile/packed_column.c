#include "store/tracefile/packed_column.h"

// In a blob, a text's number is its size, or this if it equals the text before it.
enum { REPEATED_TEXT = -1 };

// Below SQLite's limit on a row, even if the texts do not compress.
enum { MAX_PAGE_TEXT_SIZE = 900 << 20 };

enum { NUMBERS_SIZE = PAGE_ROWS * sizeof(int64_t) };

static void point_into_memory(PackedColumn *column) {
  column->numbers = BUFFER_ITEMS(int64_t, &column->memory);
  column->types = BUFFER_ITEMS(uint8_t, &column->memory) + NUMBERS_SIZE;
}

bool packed_column_reset(PackedColumn *column, Error *error) {
  column->memory.size = column->texts.size = 0;
  column->last_text = 0;
  column->has_only_integers = true;
  if (!buffer_reserve(&column->memory, NUMBERS_SIZE + PAGE_ROWS)) return FAIL_MEMORY(error);
  point_into_memory(column);
  return true;
}

static bool add_text(PackedColumn *column, Text text, Error *error) {
  if (text_equal(text, text_at(&column->texts, column->last_text))) return true;
  if (column->texts.size + text.size > MAX_PAGE_TEXT_SIZE) {
    return FAIL(error, ERROR_TOO_LARGE, "the names of %d frames in a row take more than %d MiB",
                PAGE_ROWS, MAX_PAGE_TEXT_SIZE >> 20);
  }
  column->last_text = (TextPosition)(column->texts.size << 32 | text.size);
  return buffer_add(&column->texts, text) || FAIL_MEMORY(error);
}

bool packed_column_set_other(PackedColumn *column, size_t row, const Value *value, Error *error) {
  bool is_real = value->type == VALUE_REAL;
  if (!is_real && !add_text(column, value->text, error)) return false;
  column->has_only_integers = false;
  column->types[row] = is_real ? VALUE_REAL : VALUE_TEXT;
  column->numbers[row] = is_real ? number_of(*value).bits : column->last_text;
  return true;
}

static void positions_to_sizes(PackedColumn *column, size_t count) {
  TextPosition last = 0;
  for (size_t row = 0; row < count; row++) {
    if (column->types[row] != VALUE_TEXT) continue;
    TextPosition position = column->numbers[row];
    column->numbers[row] = position == last ? REPEATED_TEXT : (int64_t)(uint32_t)position;
    last = position;
  }
}

bool packed_column_encode(PackedColumn *column, size_t count, Codec *codec,
                          Buffer blobs[static BLOBS_IN_COLUMN], Error *error) {
  if (!column->has_only_integers) positions_to_sizes(column, count);
  blobs[BLOB_TYPES].size = blobs[BLOB_TEXTS].size = 0;
  Encoding encoding = column_choose_encoding(column->numbers, count);
  return codec_compress(codec, (Text){(char *)column->types, count}, &blobs[BLOB_TYPES], error) &&
         column_encode(codec, column->numbers, count, encoding, &blobs[BLOB_NUMBERS], error) &&
         (!column->texts.size ||
          codec_compress(codec, buffer_text(&column->texts), &blobs[BLOB_TEXTS], error));
}

static bool sizes_to_positions(PackedColumn *column, size_t count) {
  uint64_t start = 0;
  for (size_t row = 0; row < count; row++) {
    if (column->types[row] > VALUE_TEXT) return false;
    if (column->types[row] != VALUE_TEXT) continue;
    if (column->numbers[row] != REPEATED_TEXT) {
      uint64_t size = (uint64_t)column->numbers[row];
      if (size > column->texts.size - start) return false;
      column->last_text = (TextPosition)(start << 32 | size);
      start += size;
    }
    column->numbers[row] = column->last_text;
  }
  return true;
}

static bool fail_column(Error *error) {
  return FAIL_DAMAGED(error, "a column of a table does not match its page");
}

static bool decode_numbers(PackedColumn *column, size_t count, Codec *codec, Text blob,
                           Error *error) {
  if (!blob.size) return memset(column->numbers, 0, count * sizeof(int64_t));
  bool ok = column_decode(codec, blob, &column->memory, error);
  point_into_memory(column);
  return ok && (column->memory.size == count * sizeof(int64_t) || fail_column(error));
}

static bool decode_types(PackedColumn *column, size_t count, Codec *codec, Text blob,
                         Error *error) {
  Buffer *types = &column->texts;  // not yet in use
  if (!codec_decompress(codec, blob, PAGE_ROWS, types, error)) return false;
  if (types->size != count) return fail_column(error);
  types->size = 0;
  memcpy(column->types, types->data, count);
  uint8_t bits = 0;
  for (size_t row = 0; row < count; row++) bits |= column->types[row];
  column->has_only_integers = bits <= VALUE_INTEGER;
  return true;
}

bool packed_column_decode(PackedColumn *column, size_t count, Codec *codec,
                          const Text blobs[static BLOBS_IN_COLUMN], Error *error) {
  return packed_column_reset(column, error) &&
         decode_numbers(column, count, codec, blobs[BLOB_NUMBERS], error) &&
         decode_types(column, count, codec, blobs[BLOB_TYPES], error) &&
         (!blobs[BLOB_TEXTS].size ||
          codec_decompress(codec, blobs[BLOB_TEXTS], MAX_PAGE_TEXT_SIZE, &column->texts, error)) &&
         (column->has_only_integers || sizes_to_positions(column, count) || fail_column(error));
}

void packed_column_free(PackedColumn *column) { BUFFERS_FREE(&column->memory, &column->texts); }
